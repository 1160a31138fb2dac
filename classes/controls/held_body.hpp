#pragma once

// The dynamic body that a DRAGGER holds. Physics pulls it along, so that it pushes others and keeps its
// joints. It is a `Director::class_state`.

#include <cstdint>
#include <optional>

#include "base/math.hpp"

namespace oscar::classes {

struct HeldBody {
    std::uint64_t actor = 0;  ///< Its actor's serial; 0 while none is held.
    /// The actor's world transform when it was picked up, and the point of the world where that was.
    Mat4 first_transform{1};
    Vec3 first_grip{0};
    /// Where in the world that point is wanted, at the start of the coming tick and at its end.
    Vec3 from{0};
    Vec3 to{0};
    std::optional<double> max_force;
};

}  // namespace oscar::classes
