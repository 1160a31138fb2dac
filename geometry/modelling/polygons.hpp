#pragma once

// Triangulates polygons, which may be concave and have holes, and adds them to `Facets`.

#include "geometry/modelling/facets.hpp"
#include "geometry/modelling/loops.hpp"

namespace oscar::geometry {

/// Triangulates the first loop, with the others as holes. The triangles have the first loop's winding, and
/// index the points of all loops in turn. A loop of n points gives n - 2 triangles, even if it crosses
/// itself.
std::vector<Triangle> fill_polygon(const std::vector<Loop>& loops);
/// Triangulates loops in space that are more or less flat.
std::vector<Triangle> fill_polygon(const std::vector<std::vector<Vec3>>& loops);

/// Projects loops along the coordinate axis that is nearest to the first loop's normal.
std::vector<Loop> flattened(const std::vector<std::vector<Vec3>>& loops);

/// A corner of a polygon in a file.
struct FaceCorner {
    std::uint32_t point = 0;
    std::optional<Vec3f> normal;
    std::optional<Vec2f> uv;
    std::optional<Rgba> color;
};

/// Adds a polygon over the points of `facets`, which must have them. `loop_sizes` is for one with holes.
/// A corner with no normal, among others that have one, gets its face's.
void add_face(Facets& facets, std::span<const FaceCorner> corners, std::span<const int> loop_sizes = {});

}  // namespace oscar::geometry
