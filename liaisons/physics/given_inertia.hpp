#pragma once

// A body's inertia as a script gives it: moments about its axes, or a whole tensor.

#include "director/convert.hpp"

namespace oscar::liaisons {

struct GivenInertia {
    Mat3 tensor{1};
    bool is_whole = false;  ///< Otherwise scripts see only the diagonal.

    /// Throws unless a body can have it. What rounding has left unsymmetric is evened out.
    GivenInertia checked() const;
    bool operator==(const GivenInertia&) const = default;
};

}  // namespace oscar::liaisons

namespace oscar::inline director {

OSCAR_CONVERTIBLE(liaisons::GivenInertia, "one number, three, or three rows of three");

}  // namespace oscar::inline director
