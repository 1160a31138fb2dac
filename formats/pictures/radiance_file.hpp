#pragma once

// Reads Radiance RGBE (.hdr) pictures.

#include <string_view>

#include "stage/pictures/light_image.hpp"

namespace oscar {

bool is_radiance_file(std::string_view bytes);
/// Throws if the picture is damaged or in an unsupported variant.
LightImage read_radiance_file(std::string_view bytes);

}  // namespace oscar
