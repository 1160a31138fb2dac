#pragma once

// Checks the rules that geometry.hpp states. Operations and renderers index arrays without looking, so a
// reader must turn a file that would break one into an `Error`.

#include "stage/data/geometry.hpp"

namespace oscar::inline stage {

/// The first rule that the geometry breaks, or null. This scans all its indices.
const char* broken_invariant(const Geometry& geometry);

/// Asserts that the geometry breaks no rule. This costs nothing where assertions are off.
void assert_invariants(const Geometry& geometry);

}  // namespace oscar::inline stage
