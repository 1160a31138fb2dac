#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace oscar {

// Colours are 0xRRGGBB.

const std::map<std::string, std::uint32_t>& css_colors();
const std::map<std::string, std::vector<std::uint32_t>>& named_color_maps();

}  // namespace oscar
