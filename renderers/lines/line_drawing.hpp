#pragma once

// Draws a shot as lines, with the hidden ones left out.

#include "renderers/common/shot_geometry.hpp"

namespace oscar::renderers {

/// An SVG of the outlines and creases that can be seen.
std::string line_drawing(const Shot& shot, geometry::GeometryStore& store);

}  // namespace oscar::renderers
