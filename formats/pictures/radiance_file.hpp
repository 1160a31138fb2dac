#pragma once

// Reads Radiance RGBE (.hdr) pictures.

#include <string_view>

#include "stage/pictures/hdr_image.hpp"

namespace oscar::formats {

bool is_radiance_file(std::string_view bytes);
/// Throws if the picture is damaged or in an unsupported variant.
HdrImage read_radiance_file(std::string_view bytes);

}  // namespace oscar::formats
