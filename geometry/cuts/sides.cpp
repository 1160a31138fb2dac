#include "geometry/cuts/sides.hpp"

#include <cfloat>

#include "geometry/meshes/parallel_arrays.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// Compares floats with the floats on either side of the level, in a loop that vectorises.
Buffer<std::uint8_t> sides_of_floats(const SharedArray<float>& values, double level) {
    const auto nearest = static_cast<float>(std::clamp<double>(level, -FLT_MAX, FLT_MAX));
    const float least_above = nearest >= level ? nearest : std::nextafter(nearest, INFINITY);
    const float equal = nearest == level ? nearest : NAN;
    const auto side_of = [=](float value) -> std::uint8_t {
        return (value < least_above ? Sides::below : 0) | (value >= least_above ? Sides::above : 0) |
               (value == equal ? Sides::on_level : 0) | (std::isnan(value) ? Sides::unknown : 0);
    };
    Buffer<std::uint8_t> sides(values.size());
    for_each_block(sides.size(), [&](Block block) {
        std::array<std::uint8_t, 64> lanes{};
        std::size_t done = block.begin;
        for (; done + lanes.size() <= block.end; done += lanes.size()) {
            const float* const own = &values[done];
            for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = side_of(own[i]);
            std::ranges::copy(lanes, &sides[done]);
        }
        for (; done < block.end; ++done) sides[done] = side_of(values[done]);
    });
    return sides;
}

/// A height that is linear in a lattice's indices.
struct LatticeHeights {
    std::array<MeshIndex, 3> grid;
    double first;
    Vec3 steps{0};

    LatticeHeights(const CellMesh& mesh, const CutPlane& plane)
        : grid(mesh.cells->grid), first(plane.height_of(mesh.points[0])) {
        for (int axis = 0; axis < 3; ++axis) {
            const Vec3 edge = mesh.points[1U << static_cast<unsigned>(axis)] - mesh.points[0];
            if (grid[axis] > 1) steps[axis] = glm::dot(plane.normal, edge) / (grid[axis] - 1);
        }
    }
    double of_row(MeshIndex row) const {
        const MeshIndex layer = row / grid[1];
        return first + steps.y * (row % grid[1]) + steps.z * layer;
    }
    double operator()(MeshIndex point) const { return of_row(point / grid[0]) + steps.x * (point % grid[0]); }

    void fill(Block points, std::uint8_t* sides) const {
        const auto length = static_cast<std::size_t>(grid[0]);
        for (std::size_t point = points.begin; point < points.end;) {
            const std::size_t row = point / length;
            const std::size_t end = std::min(points.end, (row + 1) * length);
            const auto side_at = [start = of_row(static_cast<MeshIndex>(row)), step = steps.x,
                                  before = row * length](std::size_t i) {
                return Sides::at_height(start + step * static_cast<MeshIndex>(i - before));
            };
            // The side changes at most twice along a row.
            while (point < end) {
                const std::uint8_t side = side_at(point);
                std::size_t count = end - point;
                while (side_at(point + count - 1) != side) count /= 2;
                std::fill_n(sides + point, count, side);
                point += count;
            }
        }
    }
};

struct RunBoxes {
    Buffer<std::array<Vec3f, 2>> boxes;

    std::size_t bytes() const { return boxes.size() * sizeof(boxes[0]); }
};

RunBoxes boxes_of_runs(const CellMesh& mesh) {
    const Connectivity& cells = *mesh.cells;
    RunBoxes runs;
    runs.boxes.resize(block_count(cells.cell_count(), Sides::cells_in_run));
    const auto measure = [&](std::size_t run) {
        Vec3f low(INFINITY);
        Vec3f high(-INFINITY);
        const MeshOffset end = cells.offsets[std::min(cells.cell_count(), (run + 1) * Sides::cells_in_run)];
        for (MeshOffset at = cells.offsets[run * Sides::cells_in_run]; at < end; ++at) {
            const Vec3f point = mesh.points[cells.corners[at]];
            low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
            high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
        }
        runs.boxes[run] = {low, high};
    };
    for_each_item(runs.boxes.size(), measure, default_block_size / Sides::cells_in_run);
    return runs;
}

}  // namespace

Sides sides_of_level(const Field& field, double level) {
    const FieldValues values(field);
    const auto height_at = [=](std::size_t point) { return values[point] - level; };
    if (!values.is_wide() && std::isfinite(level)) return {sides_of_floats(field.values, level), height_at};
    return {
        array_of(field.values.size(), [=](std::size_t point) { return Sides::at_height(height_at(point)); }),
        height_at};
}

Sides sides_of_plane(const CellMesh& mesh, const CutPlane& plane) {
    if (!mesh.cells->is_lattice) {
        const auto height_at = [plane, points = mesh.points.data()](std::size_t point) {
            return plane.height_of(points[point]);
        };
        return {array_of(mesh.points.size(),
                         [=](std::size_t point) { return Sides::at_height(height_at(point)); }),
                height_at};
    }
    const LatticeHeights heights(mesh, plane);
    Sides sides{Buffer<std::uint8_t>(mesh.point_count()), heights};
    for_each_block(mesh.point_count(), [&](Block block) { heights.fill(block, sides.of_points.data()); });
    return sides;
}

Buffer<std::uint8_t> runs_near(const CellMesh& mesh, const Digest& points, const CutPlane& plane) {
    if (mesh.cells->is_grid()) return {};
    const auto runs =
        mesh.cells->memo->cache("boxes of runs").get(points, [&] { return boxes_of_runs(mesh); });
    const glm::bvec3 rises = glm::greaterThan(plane.normal, Vec3(0));
    return array_of(runs->boxes.size(), [&](std::size_t run) -> std::uint8_t {
        const auto& [low, high] = runs->boxes[run];
        return plane.height_of(glm::mix(high, low, rises)) > 0 ||
                       plane.height_of(glm::mix(low, high, rises)) < 0
                   ? 0
                   : 1;
    });
}

}  // namespace oscar::geometry
