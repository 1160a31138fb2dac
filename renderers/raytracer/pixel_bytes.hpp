#pragma once

// Encodes packets of linear colours as 8-bit sRGB pixels.

#include "renderers/tracing/lanes.hpp"

namespace oscar::renderers {

Packet<std::uint32_t> pixel_bytes(const Vectors& linear);
/// Both the colours and the resulting pixels are premultiplied by `coverage`.
Packet<std::uint32_t> pixel_bytes(const Vectors& linear, const Floats& coverage);

}  // namespace oscar::renderers
