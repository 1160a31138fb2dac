#include "geometry/filters/operations.hpp"
#include "geometry/filters/probe.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/grid_points.hpp"

namespace oscar::geometry {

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
    Probe probe(geometry);
    std::vector<double> values;
    for (int i = 0; i < counts.x * counts.y * counts.z; ++i) {
        Vec3 position =
            box.low + step * Vec3(glm::ivec3(i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y));
        if (probe.find(position)) {
            probe.add_value(probe.geometry.fields[0], values);
        } else {
            values.push_back(NAN);
        }
    }
    ConnectivityBuilder lattice{{.grid = {counts.x, counts.y, counts.z}, .is_lattice = true}};
    CellMesh voxels;
    voxels.set_points(lattice_corners(lattice.grid, box.low, Mat3(scaling(step))));
    set_cells(voxels, std::move(lattice));
    voxels.fields = {Field::of(shown_values, std::vector<float>(values.begin(), values.end()))};
    voxels.fields[0].info.kind = info.kind;
    return voxels;
}

OSCAR_EXPORT_OPERATION(VoxelsOp);

}  // namespace oscar::geometry
