#include "base/for_each_block.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "geometry/tracing/flow_operations.hpp"
#include "geometry/tracing/probe.hpp"

namespace oscar::geometry {
namespace {

/// The first field, which is a number.
Buffer<float> values_on_lattice(const CellMesh& geometry, const Vec3& low, const Vec3& step,
                                const glm::ivec3& counts) {
    constexpr std::size_t rows_in_block = 16;
    const CellLocator locator(geometry);
    const Field& field = geometry.fields[0];
    const FieldValues own(field);
    const std::size_t rows = static_cast<std::size_t>(counts.y) * counts.z;
    Buffer<float> values(rows * counts.x);
    const auto sample_rows = [&](Block block) {
        Probe probe(locator);
        for (std::size_t row = block.begin; row < block.end; ++row) {
            const std::size_t layer = row / counts.y;
            for (int x = 0; x < counts.x; ++x) {
                Vec3 position = low + step * Vec3(x, row % counts.y, layer);
                values[row * counts.x + x] =
                    probe.find(position) ? static_cast<float>(probe.component_of(field.info, own, 0)) : NAN;
            }
        }
    };
    for_each_block(rows, sample_rows, rows_in_block);
    return values;
}

}  // namespace

CellMesh VoxelsOp::apply(CellMesh geometry) const {
    geometry.fields.resize(1);
    const FieldInfo info = geometry.fields[0].info;
    if (geometry.cells->is_lattice) {
        if (!info.is_discrete()) geometry.fields[0] = on_points(geometry, geometry.fields[0]);
        return geometry;
    }
    const Bounds box = geometry.bounds();
    const Vec3 sides = box.high - box.low;
    const double longest = std::max({sides.x, sides.y, sides.z});
    if (!(longest > 0)) return {};
    const glm::ivec3 counts =
        glm::max(glm::ivec3(glm::round(sides / longest * static_cast<double>(resolution))), 2);
    const Vec3 step = sides / Vec3(counts - 1);
    Buffer<float> values = values_on_lattice(geometry, box.low, step, counts);
    ConnectivityBuilder lattice{{.grid = {counts.x, counts.y, counts.z}, .is_lattice = true}};
    CellMesh voxels;
    voxels.set_points(lattice_corners(lattice.grid, box.low, Mat3(scaling(step))));
    set_cells(voxels, std::move(lattice));
    voxels.fields = {Field::of(shown_values, std::move(values))};
    voxels.fields[0].info.kind = info.kind;
    return voxels;
}

OSCAR_OPERATION(VoxelsOp);

}  // namespace oscar::geometry
