#pragma once

// Interpolation: Catmull-Rom splines through points, and straight or monotone curves through keyframes.

#include <span>
#include <vector>

namespace oscar::inline base {

/// A point with any number of coordinates.
using Coordinates = std::vector<double>;

/// The Catmull-Rom spline that reaches `points` at even steps of `fraction`, from 0 to 1. An open one
/// stops at its ends, a closed one goes round. All points have the same size, and there is at least one.
Coordinates spline_at(std::span<const Coordinates> points, double fraction, bool closed);

/// A value at a time.
struct Knot {
    double time = 0;
    double value = 0;
};

/// Goes straight from knot to knot, and holds beyond them. Within `tolerance` of a knot's time, the result is
/// exactly its value.
double linear_at(std::span<const Knot> knots, double time, double tolerance);

/// A cubic from `from` to `to` whose slopes join those of the neighbouring pieces. It never overshoots,
/// and it is at rest at a knot that has no neighbour (pass the knot itself for `before` or `after`).
double monotone_cubic(Knot before, Knot from, Knot to, Knot after, double time);

}  // namespace oscar::inline base
