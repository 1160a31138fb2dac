#pragma once

// Interactive camera moves (orbit, pan and zoom), and the script text for the resulting coordinates. A
// `motion` is (right, down), in picture heights.

#include <string>

#include "stage/shot.hpp"

namespace oscar {

View turned(View view, const Vec3& up, const Vec2& motion);
View slid(View view, const Vec2& motion);
/// Moves towards the focal point by a number of mouse-wheel notches.
View zoomed(View view, double clicks);

/// Whether a camera with no `view_up` of its own would have this view.
bool is_level(const View& view, const Vec3& up);

/// Formats a length for a script, rounded to about a thousandth of `size`.
std::string spell_length(double length, double size);
std::string spell_point(const Vec3& point, double size);

}  // namespace oscar
