#include "geometry/cuts/surface_caps.hpp"

#include "geometry/caps/cap_values.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/cuts/drawing.hpp"
#include "geometry/cuts/skin.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// The items of `first`, and then `count` more.
template <class T>
Buffer<T> extended(const SharedArray<T>& first, std::size_t count, const auto& more_at) {
    return array_of(first.size() + count, [&](std::size_t i) {
        return i < first.size() ? first[i] : static_cast<T>(more_at(i - first.size()));
    });
}

Field extended_field(const Field& field, const std::vector<double>& more) {
    Field made = with_values(field, [&](const auto& values) {
        return field_from(field.info.name,
                          extended(values, more.size(), [&](std::size_t i) { return more[i]; }),
                          field.width(), field.info.on_cells);
    });
    made.info.take_meaning_of(field.info);
    return made;
}

void add_triangle_cells(CellMesh& mesh, const TriangleMesh& more) {
    const Connectivity& old = *mesh.cells;
    const std::size_t count = more.triangles.size();
    require_indexable(mesh.points.size() + more.points.size());
    SharedCells cells;
    cells.types = extended(old.types, count, [](std::size_t) { return triangle_cell; });
    cells.offsets =
        extended(old.offsets, count, [&](std::size_t i) { return old.corners.size() + 3 * (i + 1); });
    cells.corners = extended(old.corners, 3 * count, [&](std::size_t i) {
        return mesh.points.size() + more.triangles[i / 3][i % 3];
    });
    mesh.points = extended(mesh.points, more.points.size(), [&](std::size_t i) { return more.points[i]; });
    set_shared_cells(mesh, std::move(cells));
}

}  // namespace

CellMesh with_surface_caps(CellMesh rest, const CellMesh& whole, const CutPlane& plane) {
    const TriangleMesh surface = SkinOp().apply(whole);
    const PlaneSides sides(surface, plane);
    std::vector<Cap> caps = caps_of(sides);
    if (caps.empty()) return rest;
    const std::shared_ptr<const Skin> skin = skin_of(whole);
    std::vector<RimValues> on_rim;
    std::vector<RimValues> worth_detail;
    for (const Field& field : rest.fields) {
        if (field.info.name == uncut_cell_field) {
            // The caps count as one cell, so that no edges are drawn across them.
            on_rim.push_back(
                {.on_triangles = true, .at = [](const EdgeCrossing&, std::size_t) { return -1.0; }});
            continue;
        }
        const Field& own = *whole.find_field(field.info.name, field.info.on_cells);
        on_rim.push_back(rim_values_of(own, [&](std::uint32_t triangle, int corner) {
            return own.info.on_cells ? skin->cell_of(triangle)
                                     : skin->mesh_point(surface.triangles[triangle][corner]);
        }));
        if (own.info.kind != FieldKind::identifier) worth_detail.push_back(on_rim.back());
    }
    refine_for(caps, worth_detail);
    for (std::size_t i = 0; i < on_rim.size(); ++i)
        rest.fields[i] = extended_field(rest.fields[i], spread_over(caps, on_rim[i]));
    add_triangle_cells(rest, bare_mesh_of(caps, sides));
    return rest;
}

}  // namespace oscar::geometry
