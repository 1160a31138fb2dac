#include "geometry/gradients/split_cells.hpp"

#include <algorithm>
#include <atomic>

#include "base/for_each_block.hpp"

namespace oscar::geometry {
namespace {

using Pieces = std::vector<SplitCells::Piece>;

bool has_apex(std::uint8_t type) {
    return type == tetra_cell || type == pyramid_cell;
}

/// The cones whose apex has no other use, each with that point in place of its whole.
Pieces cones_on_own_apexes(const Connectivity& cells, std::size_t point_count) {
    const std::size_t count = cells.types.size();
    if (!any_item(count, [&](std::size_t cell) { return has_apex(cells.types[cell]); })) return {};
    std::vector<std::uint8_t> has_other_use(point_count);
    for_each_item(count, [&](std::size_t cell) {
        const MeshOffset end = cells.offsets[cell + 1] - (has_apex(cells.types[cell]) ? 1 : 0);
        for (MeshOffset at = cells.offsets[cell]; at < end; ++at) {
            const std::atomic_ref mark(has_other_use[cells.corners[at]]);
            if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
        }
    });
    const auto find_cones = [&](Block block) {
        Pieces cones;
        for (std::size_t cell = block.begin; cell < block.end; ++cell) {
            if (!has_apex(cells.types[cell])) continue;
            const MeshIndex apex = cells.corners[cells.offsets[cell + 1] - 1];
            if (has_other_use[apex] == 0) cones.push_back({apex, static_cast<MeshIndex>(cell)});
        }
        return cones;
    };
    Pieces all;
    for (const Pieces& cones : map_blocks(count, find_cones))
        all.insert(all.end(), cones.begin(), cones.end());
    return all;
}

SplitCells find_split_cells(const CellMesh& mesh) {
    constexpr std::size_t min_pieces = 4;
    Pieces cones = cones_on_own_apexes(*mesh.cells, mesh.point_count());
    std::ranges::sort(cones);
    SplitCells split;
    for (std::size_t first = 0, end = 0; first < cones.size(); first = end) {
        while (end < cones.size() && cones[end].whole == cones[first].whole) ++end;
        for (std::size_t i = first; end - first >= min_pieces && i < end; ++i)
            split.pieces.push_back({cones[first].cell, cones[i].cell});
    }
    std::ranges::sort(split.pieces);
    return split;
}

}  // namespace

std::span<const SplitCells::Piece> SplitCells::pieces_of(MeshIndex whole) const {
    return std::ranges::equal_range(pieces, whole, {}, &Piece::whole);
}

std::shared_ptr<const SplitCells> split_cells_of(const CellMesh& mesh, const Field& field) {
    auto split = mesh.cells->memo->cache("split cells").get(Digest(), [&] { return find_split_cells(mesh); });
    const auto values_of = [&](MeshIndex cell) {
        return std::span(field.values).subspan(cell * field.width(), field.width());
    };
    const auto differs = [&](std::size_t i) {
        return !std::ranges::equal(values_of(split->pieces[i].cell), values_of(split->pieces[i].whole),
                                   [](float a, float b) { return !(a < b || a > b); });
    };
    return any_item(split->pieces.size(), differs) ? std::make_shared<const SplitCells>() : split;
}

}  // namespace oscar::geometry
