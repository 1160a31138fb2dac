#pragma once

// The named parts of vectors and tensors, as steps of a formula: components, magnitudes and the invariants of
// a stress.

#include "classes/formula/formula_builder.hpp"

namespace oscar::classes {

/// A component or an invariant of a field, such as `x`, `SXY` or `mises`, in any letter case. If there is no
/// such part, it throws an error that lists the valid ones.
FormulaTerm measure_of(FormulaBuilder& out, const FormulaTerm& field, const std::string& name);

}  // namespace oscar::classes
