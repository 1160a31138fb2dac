#pragma once

// Interpolates between the steps of a run: point positions, field values and the periodic cell.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct WeightedStep {
    GeometryPtr geometry;
    double weight;
};

/// The weighted mean of steps. The first step decides which particles exist, and their categories. Particles
/// follow the minimum image across periodic boundaries, and whole molecules cross together. A step is ignored
/// if it has another mesh, or if its particles cannot be matched.
Geometry blend_steps(std::span<const WeightedStep> steps);

/// Blends two geometries that are known to have the same points in the same order.
Geometry blend_in_order(const Geometry& base, const Geometry& other, double weight_of_other);

/// How particles are matched between `a` and `b`: `none` unless both are particles with the same tracking.
Tracking shared_tracking(const Geometry& a, const Geometry& b);

}  // namespace oscar::geometry
