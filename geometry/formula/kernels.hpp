#pragma once

// The steps of a formula that work component by component, each as a loop over one batch of values. Their
// meanings are those of base/scalar_math.hpp, which the script's functions share.

#include <optional>
#include <string_view>

#include "stage/formula.hpp"

namespace oscar::geometry {

/// One number for each item of a batch. A batch of floats is the ray tracer's packet of shading points.
template <class T>
struct alignas(32) FormulaLanes {
    static constexpr std::size_t size = sizeof(T) == sizeof(float) ? 8 : 64;
    T values[size];  // NOLINT(modernize-avoid-c-arrays): kernels take it as a restricted pointer
};

/// Fills at least the first `count` lanes of `out`, which is none of the operands.
template <class T>
using FormulaKernel = void (*)(const T* a, const T* b, const T* c, T* out, std::size_t count);

/// Null for a step that does not work component by component. `T` is float or double.
template <class T>
FormulaKernel<T> formula_kernel(Formula::Op op);

/// The step that does what the script's function of this name does to each component.
std::optional<Formula::Op> elementwise_op_named(std::string_view function);

}  // namespace oscar::geometry
