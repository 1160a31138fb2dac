#include "geometry/formula/kernels.hpp"

#include <array>
#include <limits>

#include "base/scalar_math.hpp"

namespace oscar::geometry {
namespace {

template <class T>
struct FormulaOperators {
    static T add(T a, T b) { return a + b; }
    static T subtract(T a, T b) { return a - b; }
    static T multiply(T a, T b) { return a * b; }
    static T divide(T a, T b) { return a / b; }
    static T less(T a, T b) { return a < b ? 1 : 0; }
    static T equal_each(T a, T b) { return a == b ? 1 : 0; }
    static T select(T a, T b, T c) { return a != 0 ? b : c; }
    static T unless_nan(T a, T b, T c) {
        return std::isunordered(a, b) ? std::numeric_limits<T>::quiet_NaN() : c;
    }
};

/// The kernel for cheap functions. It computes unused lanes too, since a loop of fixed length vectorises.
template <class T, auto Function>
void on_all_lanes(const T* __restrict a, const T* __restrict b, const T* __restrict c, T* __restrict out,
                  std::size_t /*count*/) {
    for (std::size_t i = 0; i < FormulaLanes<T>::size; ++i)
        out[i] = call_with_leading<Function>(a[i], b[i], c[i]);
}

/// The kernel for functions that cost a call per lane. It computes only the first `count` lanes.
template <class T, auto Function>
void on_used_lanes(const T* a, const T* b, const T* c, T* out, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) out[i] = call_with_leading<Function>(a[i], b[i], c[i]);
}

template <class T>
struct KernelEntry {
    Formula::Op op;
    std::string_view function;  ///< The name by which scripts call it. Empty if it is not found by name.
    FormulaKernel<T> kernel;
};

template <class T>
std::span<const KernelEntry<T>> kernel_table() {
    using Op = Formula::Op;
    using Math = ScalarMath<T>;
    using Operators = FormulaOperators<T>;
    static constexpr auto table = std::to_array<KernelEntry<T>>({
        {Op::add, "", on_all_lanes<T, Operators::add>},
        {Op::subtract, "", on_all_lanes<T, Operators::subtract>},
        {Op::multiply, "", on_all_lanes<T, Operators::multiply>},
        {Op::divide, "", on_all_lanes<T, Operators::divide>},
        {Op::less, "", on_all_lanes<T, Operators::less>},
        {Op::equal_each, "", on_all_lanes<T, Operators::equal_each>},
        {Op::select, "", on_all_lanes<T, Operators::select>},
        {Op::unless_nan, "", on_all_lanes<T, Operators::unless_nan>},
        {Op::less_equal, "step", on_all_lanes<T, Math::step>},
        {Op::abs, "abs", on_all_lanes<T, Math::abs>},
        {Op::sign, "sign", on_all_lanes<T, Math::sign>},
        {Op::min, "min", on_all_lanes<T, Math::min>},
        {Op::max, "max", on_all_lanes<T, Math::max>},
        {Op::clamp, "clamp", on_all_lanes<T, Math::clamp>},
        {Op::radians, "radians", on_all_lanes<T, Math::radians>},
        {Op::degrees, "degrees", on_all_lanes<T, Math::degrees>},
        {Op::smoothstep, "smoothstep", on_all_lanes<T, Math::smoothstep>},
        {Op::lerp, "lerp", on_all_lanes<T, Math::lerp>},
        {Op::modulo, "", on_used_lanes<T, Math::modulo>},
        {Op::power, "pow", on_used_lanes<T, Math::pow>},
        {Op::round_to, "", on_used_lanes<T, Math::round_to>},
        {Op::floor, "floor", on_used_lanes<T, Math::floor>},
        {Op::ceil, "ceil", on_used_lanes<T, Math::ceil>},
        {Op::fract, "fract", on_used_lanes<T, Math::fract>},
        {Op::round, "round", on_used_lanes<T, Math::round>},
        {Op::sqrt, "sqrt", on_all_lanes<T, Math::sqrt>},
        {Op::exp, "exp", on_used_lanes<T, Math::exp>},
        {Op::log, "log", on_used_lanes<T, Math::log>},
        {Op::log10, "log10", on_used_lanes<T, Math::log10>},
        {Op::hypot, "hypot", on_used_lanes<T, Math::hypot>},
        {Op::sin, "sin", on_used_lanes<T, Math::sin>},
        {Op::cos, "cos", on_used_lanes<T, Math::cos>},
        {Op::tan, "tan", on_used_lanes<T, Math::tan>},
        {Op::asin, "asin", on_used_lanes<T, Math::asin>},
        {Op::acos, "acos", on_used_lanes<T, Math::acos>},
        {Op::atan, "atan", on_used_lanes<T, Math::atan>},
        {Op::atan2, "atan2", on_used_lanes<T, Math::atan2>},
        {Op::tanh, "tanh", on_used_lanes<T, Math::tanh>},
    });
    return table;
}

}  // namespace

template <class T>
FormulaKernel<T> formula_kernel(Formula::Op op) {
    for (const KernelEntry<T>& entry : kernel_table<T>()) {
        if (entry.op == op) return entry.kernel;
    }
    return nullptr;
}

template FormulaKernel<float> formula_kernel<float>(Formula::Op op);
template FormulaKernel<double> formula_kernel<double>(Formula::Op op);

std::optional<Formula::Op> elementwise_op_named(std::string_view function) {
    for (const KernelEntry<double>& entry : kernel_table<double>()) {
        if (!function.empty() && entry.function == function) return entry.op;
    }
    return std::nullopt;
}

}  // namespace oscar::geometry
