#pragma once

// The built-in tables of CSS colour names and of colour maps. Colours are 0xRRGGBB.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace oscar::inline stage {

const std::map<std::string, std::uint32_t>& css_colors();
const std::map<std::string, std::vector<std::uint32_t>>& named_color_maps();

}  // namespace oscar::inline stage
