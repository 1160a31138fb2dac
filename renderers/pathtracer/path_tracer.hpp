#pragma once

// Renders a shot at final quality by adaptive path tracing.

#include "renderers/common/exposure.hpp"

namespace oscar::renderers {

class EmbreeWorld;

Image trace_paths(const Shot& shot, const Exposure& exposure, EmbreeWorld& world);

}  // namespace oscar::renderers
