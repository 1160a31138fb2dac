#pragma once

// Interpolates between the steps of a run: point positions, field values and the periodic cell.

#include <functional>
#include <span>

#include "geometry/blending/matching.hpp"

namespace oscar::geometry {

struct WeightedStep {
    GeometryPtr geometry;
    double weight;
    std::size_t number = 0;  ///< Its place in time.
};

/// What is known of how the points hang together.
struct BlendHints {
    /// Gives one of the steps with the bonds that are to keep their length. It may be empty.
    std::function<GeometryPtr()> bonded_step;
    bool are_atoms = false;                   ///< Whether they have elements, and lengths are in angstroms.
    std::string displacement;                 ///< A field that a warp will add to a mesh's points.
    std::function<GeometryPtr()> third_step;  ///< See RigidBlend.
};

struct Blended {
    Geometry geometry;
    /// A 1 for each point that stays as in the first step, since the others are too far off. Empty for none.
    std::vector<float> held;
};

/// The weighted mean of steps. The first step decides which particles exist, and their categories. Particles
/// follow the minimum image across periodic boundaries, and whole molecules cross together. Molecules and
/// rigid parts turn. A step is ignored if it has another mesh, or if its particles cannot be matched.
Blended blend_steps(std::span<const WeightedStep> steps, const BlendHints& hints = {});

/// Whether two meshes are one, standing still, whose values all go straight from one to the other, or switch.
bool blend_linearly(const Geometry& a, const Geometry& b);

/// Blends two geometries that are known to have the same points in the same order.
Geometry blend_in_order(const Geometry& base, const Geometry& other, double weight_of_other);

}  // namespace oscar::geometry
