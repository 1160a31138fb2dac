#pragma once

#include "geometry/store/operations.hpp"

namespace oscar {

/// The operations of recipes for particles; after `;` come the numbers. These prepare each step:
///   name elements  element of type 1, of type 2...
///   unwrap
///   bonds          ; longest or 0, whether they are the first step's
///   whole
///   centre         selection; whether the atoms move, or only the box
///   fit            selection
///   structure
/// And these follow the blend:
///   select         selection
///   color by element
///   element radii  ; scale
///   size           field; low and high value, low and high radius. Or one factor
///   sticks         ; radius
///   cartoon        ; scale
///   surface        ; probe radius, spacing
OperationTable particle_operations();

}  // namespace oscar
