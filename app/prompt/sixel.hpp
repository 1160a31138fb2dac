#pragma once

#include <string>

#include "stage/image.hpp"

namespace oscar {

/// The picture in DEC's sixel graphics, with a palette of up to 256 colours chosen for it.
std::string as_sixel(const Image& picture);

}  // namespace oscar
