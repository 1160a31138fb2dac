#pragma once

// The dynamic body that a DRAGGER holds. Physics pulls it along, so that it pushes others and keeps its
// joints. It is a `Director::class_state`.

#include <cstdint>
#include <optional>

#include "base/math.hpp"

namespace oscar::classes {

struct HeldBody {
    std::uint64_t actor = 0;  ///< Its actor's serial; 0 while none is held.
    Vec3 point{0};            ///< Where it is held, in the coordinates of its actor's modeler.
    /// Where in the world that point is wanted, at the start of the coming tick and at its end.
    Vec3 from{0};
    Vec3 to{0};
    std::optional<double> max_force;
};

}  // namespace oscar::classes
