#pragma once

#include <string_view>

#include "stage/pictures/light_image.hpp"

namespace oscar {

bool is_radiance_file(std::string_view bytes);
/// A .hdr file. An error if it is damaged.
LightImage read_radiance_file(std::string_view bytes);

}  // namespace oscar
