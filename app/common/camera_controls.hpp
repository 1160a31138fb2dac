#pragma once

// Interactive camera moves (orbit, pan and zoom), and the script text for the resulting coordinates. A
// `motion` is (right, down), in picture heights.

#include <string>

#include "stage/shot.hpp"

namespace oscar::app {

Camera orbited(Camera view, const Vec3& up, const Vec2& motion);
Camera panned(Camera view, const Vec2& motion);
/// Moves towards the focal point by a number of mouse-wheel notches.
Camera zoomed(Camera view, double clicks);

/// Whether a camera with no `view_up` of its own would have this view.
bool is_level(const Camera& view, const Vec3& up);

/// Formats a length for a script, rounded to about a thousandth of `size`.
std::string length_literal(double length, double size);
std::string point_literal(const Vec3& point, double size);

}  // namespace oscar::app
