#pragma once

#include "renderers/tracing/lanes.hpp"

namespace oscar {

/// Turns linear colours into the bytes of sRGB pixels.
Packet<std::uint32_t> pixel_bytes(const Vectors& linear);
/// The colours are multiplied by `cover`, and the bytes by alpha.
Packet<std::uint32_t> pixel_bytes(const Vectors& linear, const Floats& cover);

}  // namespace oscar
