#include "geometry/gradients/loose_sides.hpp"

#include <algorithm>
#include <atomic>

#include "base/error.hpp"
#include "base/for_each_block.hpp"
#include "geometry/meshes/box_forest.hpp"
#include "geometry/meshes/local_frames.hpp"

namespace oscar::geometry {
namespace {

constexpr std::size_t loose_block_size = 2048;

class HostFinder {
public:
    static constexpr std::uint32_t no_host = UINT32_MAX;

    HostFinder(const CellMesh& mesh, const LooseSides& loose)
        : mesh_(mesh),
          loose_(loose),
          dimension_(highest_dimension(*mesh.cells)),
          boxes_(loose.sides.size(), [&](std::uint32_t i) { return box_of(loose.sides[i]); }) {}

    /// The side that this one lies on. Of several, a patch wins, and then the last.
    std::uint32_t host_of(const LooseSide& one) const {
        const auto rank = [&](std::uint32_t i) { return std::pair(loose_.sides[i].is_patch, i); };
        std::uint32_t host = no_host;
        boxes_.search(FloatBox::around(one.centre, tolerance_of(one)), [&](std::uint32_t i) {
            const LooseSide& other = loose_.sides[i];
            if ((host == no_host || rank(i) > rank(host)) && may_lie_on(one, other) && lies_on(one, other))
                host = i;
        });
        return host;
    }

private:
    /// A gap of a hundredth of a cell's depth is taken for rounding.
    static float tolerance_of(const LooseSide& side) { return 0.02F * std::abs(side.reach); }

    FloatBox box_of(const LooseSide& side) const {
        FloatBox box;
        for (const MeshIndex corner : loose_.corners_of(side)) box.add(mesh_.point_at(corner));
        return box.grown(tolerance_of(side));
    }

    /// Whether `other` is a patch or a larger side that `one` may lie on.
    static bool may_lie_on(const LooseSide& one, const LooseSide& other) {
        if (other.is_patch) return true;
        if (one.cell == other.cell) return false;
        const std::pair own(glm::length(Vec3(one.area)), one.side);
        const std::pair others(glm::length(Vec3(other.area)), other.side);
        return own < others && glm::dot(Vec3(one.area), Vec3(other.area)) < -0.9 * own.first * others.first;
    }

    /// Whether the middle of one side lies on another.
    bool lies_on(const LooseSide& one, const LooseSide& other) const {
        const std::span<const MeshIndex> corners = loose_.corners_of(other);
        const auto at = [&](std::size_t i) { return Vec3(mesh_.point_at(corners[i])) - one.centre; };
        const double tolerance = std::max(tolerance_of(one), tolerance_of(other));
        if (dimension_ < 3) {
            const Vec3 edge = at(corners.size() - 1) - at(0);
            const double along = dimension_ == 2 ? -glm::dot(at(0), edge) / glm::dot(edge, edge) : 0;
            return along >= 0 && along <= 1 && glm::length(at(0) + along * edge) <= tolerance;
        }
        const Vec3 normal = unit_or_zero(other.area);
        if (!(std::abs(glm::dot(one.centre - other.centre, normal)) <= tolerance)) return false;
        Range turns;
        for (std::size_t i = 0; i < corners.size(); ++i)
            turns.add(glm::dot(normal, glm::cross(at(i), at((i + 1) % corners.size()))));
        const double slack = 1e-4 * glm::length(Vec3(other.area));
        return turns.low > -slack || turns.high < slack;
    }

    const CellMesh& mesh_;
    const LooseSides& loose_;
    int dimension_;
    BoxForest boxes_;
};

/// Links each side to the one that it lies on, and marks both as covered.
std::vector<PartOfSide> attach_to_hosts(const CellMesh& mesh, const LooseSides& loose, CellSides& sides,
                                        std::vector<std::uint8_t>& is_covered) {
    const HostFinder finder(mesh, loose);
    const auto attach = [&](Block block) {
        std::vector<PartOfSide> parts;
        for (std::size_t i = block.begin; i < block.end; ++i) {
            const LooseSide& one = loose.sides[i];
            const std::size_t found = one.is_patch ? HostFinder::no_host : finder.host_of(one);
            if (found == HostFinder::no_host) continue;
            for (const std::size_t side : {i, found})
                std::atomic_ref(is_covered[side]).store(1, std::memory_order_relaxed);
            const LooseSide& host = loose.sides[found];
            sides.links[one.side].item = host.cell;
            if (!host.is_patch) parts.push_back({host.cell, one.cell, one.centre, -one.area});
        }
        return parts;
    };
    std::vector<PartOfSide> all;
    for (const auto& parts : map_blocks(loose.sides.size(), attach, loose_block_size))
        all.insert(all.end(), parts.begin(), parts.end());
    std::ranges::stable_sort(all, {}, &PartOfSide::cell);
    return all;
}

}  // namespace

void LooseSides::add(LooseSide side, std::span<const MeshIndex> own_corners) {
    side.corner_count = static_cast<std::uint32_t>(own_corners.size());
    side.first_corner = corners.size();
    sides.push_back(side);
    corners.insert(corners.end(), own_corners.begin(), own_corners.end());
}

LooseSides LooseSides::joined(const std::vector<LooseSides>& lists) {
    std::vector<std::pair<std::size_t, std::size_t>> firsts{{0, 0}};
    for (const LooseSides& list : lists)
        firsts.emplace_back(firsts.back().first + list.sides.size(),
                            firsts.back().second + list.corners.size());
    LooseSides all{Buffer<LooseSide>(firsts.back().first), Buffer<MeshIndex>(firsts.back().second)};
    for_each_index(lists.size(), [&](std::size_t i) {
        std::ranges::copy(lists[i].corners, all.corners.data() + firsts[i].second);
        std::ranges::transform(lists[i].sides, all.sides.data() + firsts[i].first, [&](LooseSide side) {
            side.first_corner += firsts[i].second;
            return side;
        });
    });
    return all;
}

PositionMatches match_by_position(const CellMesh& mesh, const LooseSides& loose, CellSides& sides) {
    std::vector<std::uint8_t> is_covered(loose.sides.size());
    PositionMatches matches{attach_to_hosts(mesh, loose, sides, is_covered)};
    matches.open = LooseSides::joined(map_blocks(loose.sides.size(), [&](Block block) {
        LooseSides open;
        for (std::size_t i = block.begin; i < block.end; ++i) {
            const LooseSide& one = loose.sides[i];
            if (is_covered[i] == 0 && !one.is_patch) open.add(one, loose.corners_of(one));
        }
        return open;
    }));
    const std::size_t cells = mesh.cells->cell_count();
    if (cells + matches.open.sides.size() > INT32_MAX)
        throw Error("this mesh has too many outer faces for a gradient: the limit is 2 billion");
    for_each_item(matches.open.sides.size(), [&](std::size_t i) {
        sides.links[matches.open.sides[i].side].item = static_cast<MeshIndex>(cells + i);
    });
    return matches;
}

}  // namespace oscar::geometry
