#include "geometry/meshes/seams.hpp"

#include <bit>
#include <map>

#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/index_table.hpp"

namespace oscar::geometry {
namespace {

/// The pieces of a large run may be small, and are taken one at a time.
constexpr std::size_t seam_block_size = 1 << 11;

/// The part that a point is in, and its index there.
std::pair<std::size_t, std::size_t> part_of_point(const std::vector<std::size_t>& first_points,
                                                  std::size_t point) {
    const std::size_t part = std::ranges::upper_bound(first_points, point) - first_points.begin() - 1;
    return {part, point - first_points[part]};
}

/// Finds the coincident point of an earlier piece. Lattices, and pieces with different origins, round
/// positions differently, so they are matched to within their rounding error.
class SeamIndex {
public:
    SeamIndex(std::span<const CellMesh> parts, const std::vector<std::size_t>& first_points,
              const std::vector<std::size_t>& pieces)
        : parts_(parts), first_points_(first_points), origin_(parts[pieces[0]].origin) {
        std::size_t count = 0;
        for (const std::size_t index : pieces) {
            const CellMesh& piece = parts[index];
            is_exact_ = is_exact_ && piece.origin == origin_ && !piece.cells->is_lattice;
            count += index != pieces.back() ? piece.point_count() : 0;
        }
        for (const std::size_t index : pieces) {
            if (is_exact_ || parts[index].points.empty()) continue;
            const Bounds box = PointSet{.points = parts[index].points}.bounds();
            const Vec3 reach = glm::max(glm::abs(box.low), glm::abs(box.high));
            extent_ = std::max({extent_, reach.x, reach.y, reach.z});
        }
        table_ = IndexTable(count);
    }

    void add(std::size_t part, std::size_t point) {
        const Vec3 position = position_of(parts_[part], point);
        if (!std::isfinite(position.x + position.y + position.z)) return;
        table_.add(key_of(is_exact_ ? position : box_of(position)),
                   static_cast<MeshIndex>(first_points_[part] + point), [&](MeshIndex other) {
                       const auto [its_part, own] = part_of_point(first_points_, other);
                       return its_part == part && position_of(parts_[part], own) == position;
                   });
    }

    /// Gives -1 if there is none.
    MeshIndex find(const CellMesh& piece, std::size_t point) const {
        const Vec3 position = position_of(piece, point);
        if (is_exact_) return find_in(position, piece, point);
        const Vec3 low = box_of(position - 2 * lattice_error * extent_);
        const Vec3 high = box_of(position + 2 * lattice_error * extent_);
        for (unsigned corner = 0; corner < 8; ++corner) {
            const Vec3 box = low + Vec3(corner & 1U, corner >> 1U & 1U, corner >> 2U);
            if (box.x > high.x || box.y > high.y || box.z > high.z) continue;
            if (const MeshIndex found = find_in(box, piece, point); found >= 0) return found;
        }
        return -1;
    }

private:
    static constexpr double float_error = 0x1.1p-24;
    static constexpr double lattice_error = 4 * float_error;

    static std::uint64_t key_of(const Vec3& box) {
        std::uint64_t key = 0;
        // Adding 0 turns -0 into +0.
        for (int axis = 0; axis < 3; ++axis)
            key = std::rotl((key ^ std::bit_cast<std::uint64_t>(box[axis] + 0.0)) * 0x9E3779B97F4A7C15, 29);
        return key;
    }
    Vec3 position_of(const CellMesh& piece, std::size_t point) const {
        return Vec3(piece.point_at(point)) + (piece.origin - origin_);
    }
    Vec3 box_of(const Vec3& position) const { return glm::round(position / (32 * lattice_error * extent_)); }
    Vec3 error_of(const CellMesh& piece, std::size_t point) const {
        if (is_exact_) return Vec3(0);
        return piece.cells->is_lattice ? Vec3(lattice_error * extent_)
                                       : float_error * glm::abs(Vec3(piece.point_at(point)));
    }

    MeshIndex find_in(const Vec3& box, const CellMesh& piece, std::size_t point) const {
        return table_.find(key_of(box), [&](MeshIndex candidate) {
            const auto [part, own] = part_of_point(first_points_, candidate);
            const Vec3 gap = glm::abs(position_of(parts_[part], own) - position_of(piece, point));
            return glm::all(glm::lessThanEqual(gap, error_of(parts_[part], own) + error_of(piece, point)));
        });
    }

    std::span<const CellMesh> parts_;
    const std::vector<std::size_t>& first_points_;
    Vec3 origin_;
    double extent_ = 1e-30;
    bool is_exact_ = true;
    IndexTable table_;
};

}  // namespace

std::vector<std::size_t> first_points_of(std::span<const CellMesh> parts) {
    std::vector<std::size_t> firsts{0};
    for (const CellMesh& part : parts) firsts.push_back(firsts.back() + part.point_count());
    require_indexable(firsts.back());
    return firsts;
}

Buffer<MeshIndex> first_with_same_id(std::span<const CellMesh> parts) {
    const std::vector<std::size_t> starts = first_points_of(parts);
    const auto for_each_point = [&](const auto& visit) {
        for_each_index(parts.size(), [&](std::size_t part) {
            for_each_item(parts[part].ids.size(), [&](std::size_t i) {
                const std::int64_t id = parts[part].ids[i];
                visit(static_cast<MeshIndex>(starts[part] + i), id, [&](MeshIndex other) {
                    const auto [its_part, own] = part_of_point(starts, other);
                    return parts[its_part].ids[own] == id;
                });
            });
        });
    };
    IndexTable table(starts.back());
    for_each_point(
        [&](MeshIndex point, std::int64_t id, const auto& has_id) { table.add(id, point, has_id); });
    Buffer<MeshIndex> firsts(starts.back());
    for_each_point([&](MeshIndex point, std::int64_t id, const auto& has_id) {
        firsts[point] = table.find(id, has_id);
    });
    return firsts;
}

Buffer<MeshIndex> first_at_same_position(std::span<const CellMesh> parts) {
    const std::vector<std::size_t> starts = first_points_of(parts);
    Buffer<MeshIndex> firsts(starts.back());
    for_each_item(firsts.size(), [&](std::size_t point) { firsts[point] = static_cast<MeshIndex>(point); });
    std::map<std::string_view, std::vector<std::size_t>> by_name;
    for (std::size_t part = 0; part < parts.size(); ++part) by_name[parts[part].part].push_back(part);
    for (const auto& [name, pieces] : by_name) {
        if (pieces.size() == 1) continue;
        SeamIndex earlier(parts, starts, pieces);
        for (const std::size_t part : pieces) {
            const std::span own = std::span(firsts).subspan(starts[part], parts[part].point_count());
            const auto find = [&](std::size_t i) {
                if (const MeshIndex found = earlier.find(parts[part], i); found >= 0) own[i] = found;
            };
            const auto add = [&](std::size_t i) {
                if (std::cmp_greater_equal(own[i], starts[part])) earlier.add(part, i);
            };
            if (part != pieces.front()) for_each_item(own.size(), find, seam_block_size);
            // Only now, since two points of one piece at one position are the two sides of a crack.
            if (part != pieces.back()) for_each_item(own.size(), add, seam_block_size);
        }
    }
    return firsts;
}

}  // namespace oscar::geometry
