#include "geometry/meshes/peaks.hpp"

#include <algorithm>

#include "geometry/meshes/averaging.hpp"
#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/corner_scatter.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// The cells that have a level between their own value and those of all their corners.
Buffer<std::uint32_t> cells_cut_off(const Connectivity& mesh, const FieldValues& own,
                                    const FieldValues& averaged, std::span<const double> levels) {
    return concatenated(map_blocks(mesh.cell_count(), [&](Block block) {
        std::vector<std::uint32_t> found;
        for_each_cell(mesh, block, [&](std::size_t cell, CornerList corners) {
            for (const double level : levels) {
                const double height = own[cell] - level;
                std::size_t across = 0;
                while (across < corners.size() && height * (averaged[corners[across]] - level) < 0) ++across;
                if (across > 0 && across == corners.size())
                    return found.push_back(static_cast<std::uint32_t>(cell));
            }
        });
        return found;
    }));
}

/// Those of the candidates whose value is the least or the greatest of all cells that touch them.
Buffer<std::uint32_t> extremes_among(const Buffer<std::uint32_t>& candidates, const CellMesh& mesh,
                                     const FieldValues& own) {
    Marks marks(mesh.point_count());
    for_each_item(candidates.size(), [&](std::size_t i) {
        std::array<MeshIndex, 8> scratch{};
        for (const MeshIndex point : mesh.cells->corners_of(candidates[i], scratch)) marks.set(point);
    });
    const Subset points(std::move(marks));
    std::vector<Range> around(points.size());
    CornerScatter(mesh, &points).run([&](std::span<const CellCorner> corners) {
        for (const auto [point, cell] : corners) around[point].add(own[cell]);
    });
    Buffer<std::uint32_t> found = indices_where(candidates.size(), [&](std::size_t i) {
        std::array<MeshIndex, 8> scratch{};
        Range near;
        for (const MeshIndex point : mesh.cells->corners_of(candidates[i], scratch))
            near.add(around[points.index_of(point)]);
        return own[candidates[i]] == near.low || own[candidates[i]] == near.high;
    });
    for (std::uint32_t& index : found) index = candidates[index];
    return found;
}

template <class T>
Field with_peaks(const Connectivity& mesh, const Field& averaged, const Buffer<std::uint32_t>& peaks,
                 const FieldValues& own) {
    Buffer<T> values = array_of(averaged.values.size(), [means = FieldValues(averaged)](std::size_t point) {
        return static_cast<T>(means[point]);
    });
    std::array<MeshIndex, 8> scratch{};
    for (const std::uint32_t cell : peaks) {
        for (const MeshIndex point : mesh.corners_of(cell, scratch))
            values[point] = static_cast<T>(own[cell]);
    }
    return field_from(averaged.info.name, std::move(values));
}

}  // namespace

Field on_points_with_peaks(const CellMesh& mesh, const Field& field, std::span<const double> levels) {
    Field averaged = on_points(mesh, field);
    if (!field.info.on_cells) return averaged;
    const FieldValues own(field);
    const Buffer<std::uint32_t> candidates = cells_cut_off(*mesh.cells, own, FieldValues(averaged), levels);
    if (candidates.empty()) return averaged;
    const Buffer<std::uint32_t> peaks = extremes_among(candidates, mesh, own);
    if (peaks.empty()) return averaged;
    return (own.is_wide() ? with_peaks<double> : with_peaks<float>)(*mesh.cells, averaged, peaks, own);
}

}  // namespace oscar::geometry
