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

}  // namespace oscar
