#include "geometry/caps/shells.hpp"

#include <bit>
#include <set>

#include "geometry/meshes/index_table.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/modelling/box_tree.hpp"
#include "geometry/modelling/loops.hpp"

namespace oscar::geometry {
namespace {

/// How far from closed a shell may be. A scan with a few holes has about 0.1, a box with no lid 0.5, and a
/// tube 1.2.
constexpr double max_openness = 0.3;
/// A mesh that is this nearly closed has no open shell worth looking for.
constexpr double negligible_openness = 1e-3;

std::uint64_t hash_of_position(const Vec3f& point) {
    // Adding 0 makes -0 into 0.
    const auto bits = [](float value) { return std::uint64_t{std::bit_cast<std::uint32_t>(value + 0.0F)}; };
    std::uint64_t hash = (bits(point.x) << 32U | bits(point.y)) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32U ^ bits(point.z)) * 0xD6E8FEB86659FD93;
    return (hash ^ hash >> 29U) | 1U;
}

/// Sums over triangles that tell whether they are closed, with no search for neighbours.
class ClosureSums {
public:
    void add(const TriangleMesh& mesh, std::size_t triangle) {
        const auto [i, j, k] = mesh.triangles[triangle];
        const std::uint64_t p = hash_of_position(mesh.points[i]);
        const std::uint64_t q = hash_of_position(mesh.points[j]);
        const std::uint64_t r = hash_of_position(mesh.points[k]);
        if (p == q || q == r || r == p) return;
        edges_ ^= p * q ^ q * r ^ r * p;
        directed_edges_ += (p >> 32U) * (q - r) + (q >> 32U) * (r - p) + (r >> 32U) * (p - q);
        const Vec3 a = mesh.points[i];
        const Vec3 b = mesh.points[j];
        const Vec3 c = mesh.points[k];
        const Vec3 area = glm::cross(b - a, c - a);
        const double size = std::abs(area.x) + std::abs(area.y) + std::abs(area.z);
        if (!std::isfinite(size)) return;
        moment_ += glm::outerProduct(a + b + c, area);
        area_ += area;
        centre_ += (a + b + c) * size;
        size_ += size;
    }
    void add(const ClosureSums& more) {
        edges_ ^= more.edges_;
        directed_edges_ += more.directed_edges_;
        moment_ += more.moment_;
        area_ += more.area_;
        centre_ += more.centre_;
        size_ += more.size_;
    }

    /// By Gauss's theorem, a closed surface's normals sum to 0, and their moment is its volume times the
    /// identity. Holes spoil that by their size. Edges that all pair up prove it, whatever the winding.
    bool is_closed(double openness) const {
        if (edges_ == 0) return true;
        if (!(glm::length(area_) < openness * size_)) return false;
        Mat3 excess = moment_ - glm::outerProduct(centre_ / size_, area_);
        const double volume = (excess[0][0] + excess[1][1] + excess[2][2]) / 3;
        excess -= Mat3(volume);
        return glm::length(Vec3(glm::length(excess[0]), glm::length(excess[1]), glm::length(excess[2]))) <
               openness * std::abs(volume);
    }
    bool has_mixed_winding() const { return edges_ == 0 && directed_edges_ != 0; }

private:
    std::uint64_t edges_ = 0;
    std::uint64_t directed_edges_ = 0;
    Mat3 moment_{0};
    Vec3 area_{0};
    Vec3 centre_{0};
    double size_ = 0;
};

ClosureSums sums_of(const TriangleMesh& mesh) {
    const auto sum_block = [&](Block block) {
        ClosureSums sums;
        for (std::size_t i = block.begin; i < block.end; ++i) sums.add(mesh, i);
        return sums;
    };
    ClosureSums all;
    for (const ClosureSums& sums : map_blocks(mesh.triangles.size(), sum_block)) all.add(sums);
    return all;
}

/// Whether a ray up an axis goes through a triangle. One through an edge meets just one of its triangles.
bool is_pierced(const std::array<Vec3, 3>& corners, const Vec3& start, int axis) {
    const auto across = [&](const Vec3& point) { return Vec2(point[(axis + 1) % 3], point[(axis + 2) % 3]); };
    bool is_inside = false;
    for (int i = 0; i < 3; ++i) {
        Vec2 low = across(corners[i]);
        Vec2 high = across(corners[(i + 1) % 3]);
        if (low.y > high.y) std::swap(low, high);
        const Vec2 point = across(start);
        if (low.y <= point.y && point.y < high.y && orient2d(low, high, point) > 0) is_inside = !is_inside;
    }
    const Vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    return is_inside && glm::dot(corners[0] - start, normal) * normal[axis] > 0;
}

/// For each start, whether a ray from it meets an odd number of the triangles that `counts(triangle, ray)`.
std::vector<bool> odd_crossings(const TriangleMesh& mesh, std::span<const Vec3> starts, int axis,
                                const auto& counts) {
    std::vector<Bounds> rays;
    for (const Vec3& start : starts) rays.push_back({start, start + Mat3(1)[axis] * (4 * max_geometry_size)});
    const BoxTree tree(rays);
    const auto hits_in = [&](Block block) {
        std::vector<std::uint32_t> hits;
        for (std::size_t t = block.begin; t < block.end; ++t) {
            const auto [a, b, c] = mesh.triangles[t];
            const std::array<Vec3, 3> corners{mesh.points[a], mesh.points[b], mesh.points[c]};
            Bounds box;
            for (const Vec3& corner : corners) box.add(corner);
            tree.for_each_overlapping(box, [&](std::uint32_t ray) {
                if (counts(t, ray) && is_pierced(corners, starts[ray], axis)) hits.push_back(ray);
            });
        }
        return hits;
    };
    std::vector<bool> are_odd(starts.size());
    for (const std::uint32_t ray : concatenated(map_blocks(mesh.triangles.size(), hits_in)))
        are_odd[ray].flip();
    return are_odd;
}

/// A shell's outermost points along the axes.
struct Extremes {
    static constexpr std::size_t count = 6;

    void add(const Vec3& point) {
        for (int axis = 0; axis < 3; ++axis) {
            if (point[axis] < box.low[axis]) points[axis] = point;
            if (point[axis] > box.high[axis]) points[axis + 3] = point;
        }
        box.add(point);
    }

    std::array<Vec3, count> points{};
    Bounds box;
};

}  // namespace

bool is_closed(const TriangleMesh& mesh) {
    return sums_of(mesh).is_closed(max_openness);
}

bool encloses(const TriangleMesh& mesh, const Vec3& point) {
    // One of the three rays may leave through a hole.
    int votes = 0;
    for (int axis = 0; axis < 3; ++axis)
        votes += odd_crossings(mesh, {&point, 1}, axis, [](auto, auto) { return true; })[0] ? 1 : 0;
    return votes >= 2;
}

void Shells::find_shells() {
    const SharedArray<Vec3f>& points = mesh_.points;
    const auto is_at = [&](std::size_t i) {
        return [&points, i](MeshIndex other) { return points[other] == points[i]; };
    };
    IndexTable table(points.size());
    for_each_item(points.size(), [&](std::size_t i) {
        table.add(hash_of_position(points[i]), static_cast<MeshIndex>(i), is_at(i));
    });
    shells_ = array_of(points.size(), [&](std::size_t i) {
        const MeshIndex first = table.find(hash_of_position(points[i]), is_at(i));
        return static_cast<std::uint32_t>(first < 0 ? i : first);
    });
    // Union and find, in which each point leads to a lower one.
    const auto root_of = [&](std::uint32_t point) {
        while (shells_[point] != point) point = shells_[point] = shells_[shells_[point]];
        return point;
    };
    for (const auto& [a, b, c] : mesh_.triangles) {
        const std::array roots{root_of(a), root_of(b), root_of(c)};
        for (const std::uint32_t root : roots) shells_[root] = std::ranges::min(roots);
    }
    for (std::uint32_t& shell : shells_) shell = shells_[shell];
}

std::vector<int> Shells::numbered(std::span<const std::uint32_t> triangles, std::size_t& count) {
    if (shells_.empty()) find_shells();
    std::vector<int> numbers(shells_.size(), -1);
    for (const std::uint32_t triangle : triangles) {
        if (int& number = numbers[shell_of(triangle)]; number < 0) number = static_cast<int>(count++);
    }
    return numbers;
}

void Shells::keep_closed(std::vector<SectionLoop>& loops) {
    if (loops.empty()) return;
    const ClosureSums whole = sums_of(mesh_);
    if (whole.is_closed(negligible_openness)) {
        for (SectionLoop& loop : loops) loop.has_direction = loop.has_direction && !whole.has_mixed_winding();
        return;
    }
    std::vector<std::uint32_t> crossed;
    for (const SectionLoop& loop : loops) {
        for (const EdgeCrossing& crossing : loop.crossings) crossed.push_back(crossing.triangle);
    }
    std::size_t count = 0;
    const std::vector<int> numbers = numbered(crossed, count);
    std::vector<ClosureSums> sums(count);
    for (std::size_t t = 0; t < mesh_.triangles.size(); ++t) {
        if (const int number = numbers[shell_of(t)]; number >= 0) sums[number].add(mesh_, t);
    }
    std::vector<SectionLoop> closed;
    for (SectionLoop& loop : loops) {
        std::set<int> met;
        ClosureSums own;
        for (const EdgeCrossing& crossing : loop.crossings) {
            const int number = numbers[shell_of(crossing.triangle)];
            if (met.insert(number).second) own.add(sums[number]);
        }
        // Faces that only nearly meet are shells by themselves, and the loop does not go through them all.
        const bool is_in_patches = met.size() > 1 && whole.is_closed(max_openness);
        loop.has_direction = loop.has_direction && !own.has_mixed_winding();
        if (own.is_closed(max_openness) || is_in_patches) closed.push_back(std::move(loop));
    }
    loops = std::move(closed);
}

std::vector<bool> Shells::are_buried(std::span<const std::uint32_t> triangles) {
    if (triangles.empty()) return {};
    std::size_t count = 0;
    const std::vector<int> numbers = numbered(triangles, count);
    std::vector<Extremes> extremes(count);
    for (std::size_t i = 0; i < shells_.size(); ++i) {
        if (const int number = numbers[shells_[i]]; number >= 0) extremes[number].add(mesh_.points[i]);
    }
    // A little way in, since a shell that fills a cavity touches its walls.
    std::vector<Vec3> starts;
    for (const Extremes& shell : extremes) {
        for (const Vec3& point : shell.points) starts.push_back(glm::mix(point, shell.box.centre(), 1e-3));
    }
    const std::vector<bool> are_inside = odd_crossings(mesh_, starts, 0, [&](std::size_t t, std::size_t ray) {
        return numbers[shell_of(t)] != static_cast<int>(ray / Extremes::count);
    });
    std::vector<bool> found;
    for (const std::uint32_t triangle : triangles) {
        const auto first = are_inside.begin() + numbers[shell_of(triangle)] * std::ptrdiff_t{Extremes::count};
        found.push_back(std::all_of(first, first + Extremes::count, std::identity()));
    }
    return found;
}

}  // namespace oscar::geometry
