#pragma once

// Places a camera automatically, so that it shows the whole of a subject.

#include <span>

#include "stage/shot.hpp"

namespace oscar::inline stage {

/// The direction from the subject to a camera for a three-quarter view, or face on if the subject is flat.
Vec3 default_view_direction(const Vec3& up, const Bounds& subject);

/// `view_up` made a unit vector at right angles to the line of sight, even where the two are parallel.
Vec3 orthogonal_up(const Vec3& view_up, const Vec3& backwards);

/// Moves `camera`, without turning it, so that it looks at the middle of `subject` and shows all of it with a
/// margin. With `orbit_axis`, it still shows all of it after any turn about that axis.
Camera framed(Camera camera, const Bounds& subject, double aspect, std::optional<Vec3> orbit_axis = {});

}  // namespace oscar::inline stage
