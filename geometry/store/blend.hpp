#pragma once

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar {

struct WeightedStep {
    GeometryPtr geometry;
    double weight;
};

/// The weighted mean of steps. The first decides which particles exist, and of which kind they are; each
/// takes the short way through periodic walls, and a whole molecule as one. A step whose mesh is another, or
/// whose particles cannot be told, counts for nothing.
Geometry blend_steps(std::span<const WeightedStep> steps);

/// The same for two whose points are known to be the same ones in the same order.
Geometry blend_in_order(const Geometry& base, const Geometry& other, double weight_of_other);

/// How the particles of one are found in the other. It is `none` unless both are particles, and agree.
Tracking shared_tracking(const Geometry& a, const Geometry& b);

}  // namespace oscar
