#pragma once

// The handles by which actors and lights are dragged. A `motion` is (right, down), in picture heights.

#include <string>
#include <vector>

#include "stage/shot.hpp"

namespace oscar::inline director {
class Object;
}

namespace oscar::app {

/// The world position of an actor's or a light's handle. A distant light's is on a sphere around the focal
/// point.
std::optional<Vec3> handle_of(const Object& object, const Camera& view);

/// Moving an actor or a light by its handle.
class Drag {
public:
    /// An `axis` from 0 to 2 confines the move to that world axis.
    Drag(Object& object, const Camera& view, const Vec2& motion, int axis);

    /// The object's new `position`, as script text.
    std::string position() const;
    /// Moves the object in a shot, to preview the drag.
    void apply_to(Shot& shot) const;

    Vec3 shift{0};  ///< The handle's displacement in the world.

private:
    Object& object_;
    Camera view_;
    std::optional<Vec3> towards_;  ///< The new direction to a distant light.
};

}  // namespace oscar::app
