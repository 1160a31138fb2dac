#pragma once

// The named parts of vectors and tensors, as steps of a formula: components, magnitudes and the invariants of
// a stress.

#include "classes/formula/formula_builder.hpp"

namespace oscar {

/// A component or an invariant of a field, such as `x`, `SXY` or `mises`, in any letter case. An error that
/// lists the others if it has no such part.
FormulaTerm measure_of(FormulaBuilder& out, const FormulaTerm& field, const std::string& name);

}  // namespace oscar
