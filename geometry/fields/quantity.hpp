#pragma once

// Works out a compiled quantity from the fields of one step. docs/fields.md tells what a quantity may hold.

#include "stage/data/geometry.hpp"
#include "stage/quantity.hpp"

namespace oscar::geometry {

/// The result lies on cells if all that it reads does. Otherwise each part of the formula that lies on cells
/// is averaged at the points. It is NaN if the step lacks a field, since solvers leave some out of some
/// steps.
Field evaluate_quantity(const Quantity& quantity, const Geometry& geometry, double time);

}  // namespace oscar::geometry
