#pragma once

#include "renderers/exposure.hpp"

namespace oscar {

class EmbreeWorld;

/// The final quality.
Image trace_paths(const Shot& shot, const Exposure& exposure, EmbreeWorld& world);

}  // namespace oscar
