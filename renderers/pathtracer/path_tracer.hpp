#pragma once

#include "renderers/common/exposure.hpp"

namespace oscar {

class EmbreeWorld;

/// The final quality.
Image trace_paths(const Shot& shot, const Exposure& exposure, EmbreeWorld& world);

}  // namespace oscar
