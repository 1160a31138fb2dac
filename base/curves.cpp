#include "base/curves.hpp"

#include <algorithm>
#include <cmath>

namespace oscar::inline base {
namespace {

double hermite(double from, double from_slope, double to, double to_slope, double t) {
    const double rise = to - from;
    return from + t * (from_slope +
                       t * (3 * rise - 2 * from_slope - to_slope + t * (from_slope + to_slope - 2 * rise)));
}

/// Fritsch and Butland's weighted harmonic mean of the slopes on both sides.
double monotone_slope(Knot before, Knot knot, Knot after) {
    const double left = knot.time - before.time;
    const double right = after.time - knot.time;
    if (left <= 0 || right <= 0) return 0;
    const double in = (knot.value - before.value) / left;
    const double out = (after.value - knot.value) / right;
    if (in * out <= 0) return 0;
    return 3 * (left + right) / ((2 * right + left) / in + (right + 2 * left) / out);
}

}  // namespace

Coordinates spline_at(std::span<const Coordinates> points, double fraction, bool closed) {
    const auto count = static_cast<long>(points.size());
    const long pieces = closed ? count : count - 1;
    fraction = closed ? fraction - std::floor(fraction) : std::clamp(fraction, 0.0, 1.0);
    const double along = fraction * static_cast<double>(pieces);
    const auto piece = static_cast<long>(along);
    if (piece >= pieces) return closed ? points.front() : points.back();

    Coordinates point(points[0].size());
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
        const auto at = [&](long i) { return points[(i + count) % count][axis]; };
        const auto slope = [&](long i) {
            if (!closed && i == 0) return at(1) - at(0);
            if (!closed && i == count - 1) return at(i) - at(i - 1);
            return (at(i + 1) - at(i - 1)) / 2;
        };
        point[axis] = hermite(at(piece), slope(piece), at(piece + 1), slope(piece + 1),
                              along - static_cast<double>(piece));
    }
    return point;
}

double linear_at(std::span<const Knot> knots, double time, double tolerance) {
    const auto after = std::ranges::upper_bound(knots, time + tolerance, {}, &Knot::time);
    if (after == knots.begin()) return after->value;
    const Knot& before = after[-1];
    if (after == knots.end() || time < before.time + tolerance) return before.value;
    return std::lerp(before.value, after->value, (time - before.time) / (after->time - before.time));
}

double monotone_cubic(Knot before, Knot from, Knot to, Knot after, double time) {
    const double length = to.time - from.time;
    return hermite(from.value, monotone_slope(before, from, to) * length, to.value,
                   monotone_slope(from, to, after) * length, (time - from.time) / length);
}

}  // namespace oscar::inline base
