#pragma once

// Blends the fields of steps, each as its kind allows. Only continuous values take a mean. Directions turn,
// and all else stays as it is in the base step.

#include <span>

#include "geometry/blending/matching.hpp"

namespace oscar::geometry {

/// Another step than the base, and where the base's items are in it.
struct MatchedStep {
    const Geometry* geometry;
    Correspondence matches;
    double weight;
    std::size_t number;  ///< Its place in time.
};

/// Changes a field of the base step into its blend with the others.
void blend_values(Field& field, std::span<const MatchedStep> others);

}  // namespace oscar::geometry
