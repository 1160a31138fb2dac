#pragma once

// Encodes pixels as a PNG file, for the recorder and for the textures of exported scenes.

#include <cstdint>
#include <span>
#include <string>

namespace oscar::inline base {

/// `rgba` has four bytes a pixel, top row first.
std::string png_of(std::span<const std::uint8_t> rgba, int width, bool with_alpha = false);

}  // namespace oscar::inline base
