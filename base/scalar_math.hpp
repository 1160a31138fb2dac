#pragma once

// The scalar functions of the script language. The interpreter calls these on one double at a time, and the
// formula evaluator on batches of doubles or floats, so the two cannot disagree.

#include <cmath>
#include <type_traits>

namespace oscar::inline base {

template <class T>
struct ScalarMath {
    /// Floats are for shading, where speed counts for more than the last digit.
    static constexpr bool favors_speed = std::is_same_v<T, float>;

    static T abs(T x) { return std::abs(x); }
    static T sign(T x) { return T(x > 0) - T(x < 0); }
    static T floor(T x) { return std::floor(x); }
    static T ceil(T x) { return std::ceil(x); }
    static T fract(T x) { return x - std::floor(x); }
    static T round(T x) { return std::round(x); }
    static T round_to(T x, T digits) {
        const T scale = std::pow(T(10), std::round(digits));
        const T rounded = std::round(x * scale) / scale;
        return std::isfinite(rounded) ? rounded : x;
    }
    /// The remainder has the sign of the divisor, so `-1 % 4` is 3.
    static T modulo(T x, T divisor) {
        if (favors_speed) return x - divisor * std::floor(x / divisor);
        const T rest = std::fmod(x, divisor);
        return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
    }

    static T sqrt(T x) { return std::sqrt(x); }
    static T pow(T x, T y) { return y == 2 ? x * x : std::pow(x, y); }
    static T exp(T x) { return std::exp(x); }
    static T log(T x) { return std::log(x); }
    static T log10(T x) { return std::log10(x); }
    static T hypot(T x, T y) { return favors_speed ? std::sqrt(x * x + y * y) : std::hypot(x, y); }

    static T sin(T x) { return std::sin(x); }
    static T cos(T x) { return std::cos(x); }
    static T tan(T x) { return std::tan(x); }
    static T asin(T x) { return std::asin(x); }
    static T acos(T x) { return std::acos(x); }
    static T atan(T x) { return std::atan(x); }
    static T atan2(T y, T x) { return std::atan2(y, x); }
    static T tanh(T x) { return std::tanh(x); }
    static T radians(T angle) { return angle * T(0.01745329251994329576923690768489); }
    static T degrees(T angle) { return angle * T(57.295779513082320876798154814105); }

    static T min(T a, T b) { return b < a ? b : a; }
    static T max(T a, T b) { return a < b ? b : a; }
    static T clamp(T x, T low, T high) { return min(max(x, low), high); }
    static T step(T edge, T x) { return edge <= x ? 1 : 0; }
    static T smoothstep(T low, T high, T x) {
        const T t = clamp((x - low) / (high - low), 0, 1);
        return t * t * (3 - 2 * t);
    }
    static T lerp(T a, T b, T fraction) {
        return favors_speed ? a + (b - a) * fraction : std::lerp(a, b, fraction);
    }
};

/// Calls a function of one, two or three numbers with as many of these as it takes.
template <auto Function, class T>
T call_with_leading(T a, [[maybe_unused]] T b, [[maybe_unused]] T c) {
    if constexpr (std::is_invocable_v<decltype(Function), T>) {
        return Function(a);
    } else if constexpr (std::is_invocable_v<decltype(Function), T, T>) {
        return Function(a, b);
    } else {
        return Function(a, b, c);
    }
}

}  // namespace oscar::inline base
