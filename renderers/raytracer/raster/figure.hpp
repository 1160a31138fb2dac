#pragma once

#include <optional>

#include "renderers/raytracer/raster/sample_grid.hpp"
#include "renderers/tracing/crossings.hpp"

// The rasteriser compares nearness, which is linear across a flat surface in the picture: one over the depth
// or, for an orthographic camera, z.

namespace oscar {

/// Places in cells and nearnesses, all still to be divided by `w`.
struct Projected {
    Vectors place;
    Floats w;
};

/// A function a x + b y + c of a place in cells.
using Slope = Vec3;

/// A shape is where none of these is negative.
using Sides = std::array<Slope, 3>;

struct Facet {
    Sides sides;
    Slope nearness;
};

/// One of a scenery's things, as it lies in a grid of samples.
struct Figure {
    Figure(const Scenery& scenery, std::uint32_t place, const SampleGrid& grid);

    Projected project(const Vectors& points) const;
    /// The corners of a packet of triangles, from `first` on. The last one fills any lanes that are left.
    std::array<Projected, 3> project_triangles(std::uint32_t first) const;
    /// It is worked out in doubles and needs no clipping, so it suits a triangle of any size anywhere.
    /// Nothing if it is seen edge-on.
    static std::optional<Facet> facet_of(const std::array<Projected, 3>& corners, int lane, float overlap);
    /// The strip that a stick would cover if it had no ends.
    Sides sides_of(const Stick& stick, float overlap) const;

    std::uint32_t thing;
    const Geometry* geometry;
    std::uint32_t primitives;
    std::uint32_t first_number = 0;  ///< Primitives are numbered through all figures.
    glm::mat4 projection;            ///< To x, y, nearness and w.
    /// From the camera's space to the geometry's.
    glm::mat3 to_own;
    Vec3f camera;
    /// The ray of the place (x, y, 1), in the geometry's space. The distance along it is its depth.
    glm::mat3 origins;
    glm::mat3 directions;
    bool is_orthographic;
};

}  // namespace oscar
