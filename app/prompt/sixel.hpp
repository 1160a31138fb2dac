#pragma once

// Encodes a picture in DEC's sixel graphics, for terminals.

#include <string>

#include "stage/image.hpp"

namespace oscar::app {

/// Chooses a palette of up to 256 colours for the picture.
std::string as_sixel(const Image& picture);

}  // namespace oscar::app
