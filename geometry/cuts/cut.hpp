#pragma once

// A cut is the shape that is left when a mesh is cut, with the origin of each of its points and cells. It
// holds no values, so one cut serves every step that has the same mesh.

#include "geometry/cuts/sides.hpp"

namespace oscar::geometry {

/// A new point on an edge of the old mesh.
struct EdgePoint {
    std::uint32_t from;
    std::uint32_t to;
    float weight;  ///< That of `to`.
};

struct Cut {
    std::shared_ptr<const Connectivity> cells = Connectivity::none();
    SharedArray<Vec3f> points;
    SharedArray<std::uint32_t> source_cells;
    SharedArray<std::uint32_t> kept_points;  ///< The old points that come first.
    SharedArray<EdgePoint> edge_points;      ///< The points that follow them.

    /// Gives the cut's cells or points the values of a field of the old mesh. Categories are not
    /// interpolated: a point gets that of the nearer end of its edge.
    Field values_of(const Field& field) const;
    /// Equal to `values_of` each field's `on_points`, but it averages only at the ends of the cut edges. The
    /// fields are on cells and not discrete, and the cut keeps no old point.
    std::vector<Field> averaged_values_of(const CellMesh& source, std::span<const Field> fields) const;
    /// The cut with all the fields of the mesh that it was made from, those on points first.
    CellMesh applied_to(const CellMesh& source) const;

    std::size_t bytes() const {
        return cells->bytes() + points.bytes() + source_cells.bytes() + kept_points.bytes() +
               edge_points.bytes();
    }
};

enum class ContourFaces : std::uint8_t { polygons, triangles };

/// Where each of `level_count` levels passes through the mesh: faces in solids, which face what is below,
/// lines in surfaces, and points on lines. A polyhedron always gives polygons, since they may be concave.
Cut contour_of(const CellMesh& mesh, std::size_t level_count,
               const std::function<Sides(std::size_t)>& sides_of, ContourFaces faces);
/// What lies below. The cells that are whole come first, and cut solids become polyhedra.
Cut clip_of(const CellMesh& mesh, const Sides& sides);

}  // namespace oscar::geometry
