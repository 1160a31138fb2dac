#pragma once

#include <string>

#include "stage/shot.hpp"

namespace oscar {

// Moving a camera by hand. A motion is right and down, in heights of the picture.

View turned(View view, const Vec3& up, const Vec2& motion);
View slid(View view, const Vec2& motion);
/// By clicks of a wheel.
View zoomed(View view, double clicks);

/// Whether a camera with no `view_up` of its own would have this view.
bool is_level(const View& view, const Vec3& up);

/// For a script, with enough digits for a thousandth of a picture that is `size` across.
std::string spell_length(double length, double size);
std::string spell_point(const Vec3& point, double size);

}  // namespace oscar
