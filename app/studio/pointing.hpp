#pragma once

#include <string>
#include <vector>

#include "stage/shot.hpp"

namespace oscar {

class Actor;
class Object;

// What the pointer meets in the running scene. Places and motions in the picture are right and down from its
// middle, in its heights.

struct Hit {
    Actor* actor;
    Vec3 point;
};
std::optional<Hit> pick(const View& view, const Vec2& place);

/// Where an actor or a light is held. A distant light is where it would be seen on a ball at the focal point.
std::optional<Vec3> handle_of(const Object& object, const View& view);

/// Moving an actor or a light by its handle.
class Drag {
public:
    /// With an `axis` from 0 to 2, only along that one of the world.
    Drag(Object& object, const View& view, const Vec2& motion, int axis);

    /// Its new `position`, for a script.
    std::string position() const;
    /// Makes a shot show it there.
    void apply_to(Shot& shot) const;

    Vec3 shift{0};  ///< Of the handle.

private:
    Object& object_;
    View view_;
    std::optional<Vec3> towards_;  ///< For a distant light.
};

}  // namespace oscar
