#include "base/error.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/cuts/drawing.hpp"
#include "geometry/cuts/skin.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/recipes/registration.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// The surface normal at each point, or zero for a point inside a solid.
SharedArray<Vec3f> surface_normals_of(const CellMesh& geometry) {
    constexpr double no_creases = 360;
    SharedArray<Vec3f> outer = with_normals(SkinOp().apply(geometry), no_creases).normals;
    const auto skin = skin_of(geometry);
    if (skin->points.empty()) return outer;
    Buffer<Vec3f> normals = array_filled(geometry.point_count(), Vec3f(0));
    for_each_item(skin->points.size(), [&](std::size_t i) { normals[skin->points[i]] = outer[i]; });
    return normals;
}

}  // namespace

CellMesh WarpOp::apply(CellMesh geometry) const {
    const Field shifts = on_points(geometry, take_quantity(geometry));
    const std::size_t width = shifts.width();
    // Solvers in a plane write NaN for the third component, and the other two still count.
    const auto scaled = [&, values = FieldValues(shifts)](std::size_t point, std::size_t c) {
        const double shift = c < width ? scale * values[point * width + c] : 0;
        return std::isnan(shift) ? 0 : shift;
    };
    const SharedArray<Vec3f> normals = width == 1 ? surface_normals_of(geometry) : SharedArray<Vec3f>();
    geometry.points = array_of(geometry.point_count(), [&](std::size_t i) {
        const Vec3 shift =
            width == 1 ? Vec3(normals[i]) * scaled(i, 0) : Vec3(scaled(i, 0), scaled(i, 1), scaled(i, 2));
        const double size = std::abs(shift.x) + std::abs(shift.y) + std::abs(shift.z);
        if (size > max_geometry_size)
            throw Error("the warp moves a point of this step by more than 1e13")
                .hint("the simulation may have blown up");
        return geometry.point_at(i) + (std::isnan(size) ? Vec3f(0) : Vec3f(shift));
    });
    if (geometry.cells->is_lattice) set_shared_cells(geometry, {.grid = geometry.cells->grid});
    return geometry;
}

OSCAR_OPERATION(WarpOp);

}  // namespace oscar::geometry
