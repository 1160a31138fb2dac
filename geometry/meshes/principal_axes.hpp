#pragma once

// The eigenvalues and eigenvectors of a symmetric 3 by 3 matrix.

#include "base/math.hpp"

namespace oscar::geometry {

struct PrincipalAxes {
    Vec3 values;  ///< The largest first.
    Mat3 axes;    ///< A unit column for each value. They may be left-handed.
};

PrincipalAxes principal_axes(const Mat3& symmetric);

}  // namespace oscar::geometry
