#include "geometry/modelling/polygons.hpp"

#include <algorithm>
#include <numeric>

#include "base/interrupt.hpp"
#include "geometry/modelling/monotone_fill.hpp"

namespace oscar::geometry {
namespace {

using Ring = std::vector<std::uint32_t>;

/// Cuts ears off an anticlockwise ring, into which the holes have been spliced.
class EarClipper {
public:
    explicit EarClipper(const std::vector<Loop>& loops) : is_mirrored_(signed_area(loops[0]) < 0) {
        std::vector<Ring> holes;
        for (const Loop& loop : loops) {
            Ring ring(loop.size());
            std::iota(ring.begin(), ring.end(), points_.size());
            for (const Vec2& point : loop) points_.emplace_back(is_mirrored_ ? -point.x : point.x, point.y);
            if (&loop == loops.data()) {
                ring_ = std::move(ring);
            } else if (ring.size() >= 3) {
                if ((signed_area(loop) < 0) == is_mirrored_) std::reverse(ring.begin(), ring.end());
                std::rotate(ring.begin(),
                            std::ranges::max_element(ring, {}, [&](std::uint32_t i) { return points_[i].x; }),
                            ring.end());
                holes.push_back(std::move(ring));
            }
        }
        // From the right, so that a bridge never has to cross a hole that is still loose.
        std::ranges::stable_sort(holes, std::greater(), [&](const Ring& hole) { return points_[hole[0]].x; });
        for (const Ring& hole : holes) splice(hole);
    }

    std::vector<Triangle> clip() {
        std::vector<Triangle> triangles;
        std::size_t at = 1;
        std::size_t refused = 0;
        while (ring_.size() >= 3) {
            check_interrupt();
            at %= ring_.size();
            // After a whole round with no ear, a corner with no area will do, and then any.
            const bool is_acceptable =
                ring_.size() == 3 || is_ear(at) || refused >= 2 * ring_.size() ||
                (refused >= ring_.size() && orient2d(before(at), point(at), point(at + 1)) == 0);
            if (!is_acceptable) {
                ++at;
                ++refused;
                continue;
            }
            triangles.push_back(
                {ring_[(at + ring_.size() - 1) % ring_.size()], ring_[at], ring_[(at + 1) % ring_.size()]});
            ring_.erase(ring_.begin() + static_cast<std::ptrdiff_t>(at));
            // One that crosses itself has no more ears, and searching again for each would take ages.
            if (refused < 2 * ring_.size() + 2 || ring_.size() < 100) refused = 0;
        }
        return triangles;
    }

private:
    const Vec2& point(std::size_t at) const { return points_[ring_[at % ring_.size()]]; }
    const Vec2& before(std::size_t at) const { return point(at + ring_.size() - 1); }

    bool is_ear(std::size_t at) const {
        const Vec2& a = before(at);
        const Vec2& b = point(at);
        const Vec2& c = point(at + 1);
        if (!(orient2d(a, b, c) > 0)) return false;
        return std::ranges::none_of(ring_, [&](std::uint32_t other) {
            const Vec2& p = points_[other];
            return orient2d(c, a, p) >= 0 && orient2d(a, b, p) >= 0 && orient2d(b, c, p) >= 0 && p != a &&
                   p != b && p != c;
        });
    }

    /// Whether the line from a corner to `target` starts inside the polygon.
    bool faces(std::size_t at, const Vec2& target) const {
        const bool left_of_incoming = orient2d(before(at), point(at), target) > 0;
        const bool left_of_outgoing = orient2d(point(at), point(at + 1), target) > 0;
        return orient2d(before(at), point(at), point(at + 1)) > 0 ? left_of_incoming && left_of_outgoing
                                                                  : left_of_incoming || left_of_outgoing;
    }

    bool is_blocked(const Vec2& from, const Vec2& to) const {
        for (std::size_t at = 0; at < ring_.size(); ++at) {
            const Vec2& a = point(at);
            const Vec2& b = point(at + 1);
            if (a == to || b == to || a == from || b == from) continue;
            const double side_of_a = orient2d(from, to, a);
            if (side_of_a * orient2d(from, to, b) <= 0 && orient2d(a, b, from) * orient2d(a, b, to) < 0)
                return true;
        }
        return false;
    }

    void splice(const Ring& hole) {
        check_interrupt();
        const Vec2& from = points_[hole[0]];
        std::vector<std::size_t> ends(ring_.size());
        std::iota(ends.begin(), ends.end(), 0);
        std::ranges::stable_sort(ends, {}, [&](std::size_t at) {
            return std::pair(point(at).x < from.x, glm::distance(point(at), from));
        });
        const auto seen = std::ranges::find_if(ends, [&](std::size_t at) {
            return point(at) == from || (faces(at, from) && !is_blocked(from, point(at)));
        });
        if (seen == ends.end() || point(*seen).x < from.x) return;  // it lies outside
        Ring detour = hole;
        detour.insert(detour.end(), {hole[0], ring_[*seen]});
        ring_.insert(ring_.begin() + static_cast<std::ptrdiff_t>(*seen) + 1, detour.begin(), detour.end());
    }

    bool is_mirrored_;
    std::vector<Vec2> points_;
    Ring ring_;
};

template <class T>
void add_corner_values(std::vector<T>& values, std::size_t known, const std::optional<T>& value) {
    if (!value && values.empty()) return;
    values.resize(known, T(0));
    values.push_back(value.value_or(T(0)));
}

void add_triangle(Facets& facets, std::array<FaceCorner, 3> corners) {
    const bool has_normals =
        !facets.normals.empty() || corners[0].normal || corners[1].normal || corners[2].normal;
    if (has_normals && facets.normals.empty()) facets.add_flat_normals();
    std::size_t known = 3 * facets.triangles.size();
    facets.triangles.push_back({corners[0].point, corners[1].point, corners[2].point});
    for (const FaceCorner& corner : corners) {
        if (has_normals) {
            const Vec3 given = corner.normal.value_or(Vec3f(0));
            facets.normals.emplace_back(
                unit_or_zero(std::isnormal(glm::length(given)) ? given : facets.normal_of(known / 3)));
        }
        add_corner_values(facets.uvs, known, corner.uv);
        add_corner_values(facets.colors, known++, corner.color);
    }
    if (!facets.uvs.empty()) facets.uvs.resize(known, Vec2f(0));
}

}  // namespace

std::vector<Triangle> fill_polygon(const std::vector<Loop>& loops) {
    if (loops.empty() || loops[0].size() < 3) return {};
    // Clipping ears copes with any loops, but takes quadratic time.
    constexpr std::size_t max_ear_clipped_points = 200;
    std::size_t points = 0;
    for (const Loop& loop : loops) points += loop.size();
    std::optional<std::vector<Triangle>> swept =
        points > max_ear_clipped_points ? fill_by_sweep(loops) : std::nullopt;
    return swept ? std::move(*swept) : EarClipper(loops).clip();
}

std::vector<Triangle> fill_polygon(const std::vector<std::vector<Vec3>>& loops) {
    return fill_polygon(flattened(loops));
}

std::vector<Loop> flattened(const std::vector<std::vector<Vec3>>& loops) {
    const std::vector<Vec3>& outline = loops.at(0);
    Vec3 normal(0);
    for (std::size_t i = 2; i < outline.size(); ++i)
        normal += glm::cross(outline[i - 1] - outline[0], outline[i] - outline[0]);
    // Dropping a coordinate keeps points that are in line exactly so.
    normal = glm::abs(normal);
    const int dropped = normal.x > std::max(normal.y, normal.z) ? 0 : (normal.y > normal.z ? 1 : 2);
    std::vector<Loop> flat;
    for (const std::vector<Vec3>& loop : loops) {
        Loop& seen = flat.emplace_back();
        for (const Vec3& point : loop) seen.emplace_back(point[(dropped + 1) % 3], point[(dropped + 2) % 3]);
    }
    return flat;
}

void add_face(Facets& facets, std::span<const FaceCorner> corners, std::span<const int> loop_sizes) {
    if (corners.size() == 3 && loop_sizes.size() < 2)
        return add_triangle(facets, {corners[0], corners[1], corners[2]});
    const std::array whole{static_cast<int>(corners.size())};
    std::vector<std::vector<Vec3>> loops;
    std::size_t next = 0;
    for (const int size : loop_sizes.empty() ? std::span<const int>(whole) : loop_sizes) {
        for (Vec3& point : loops.emplace_back(size)) point = facets.points[corners[next++].point];
    }
    for (const auto& [a, b, c] : fill_polygon(loops))
        add_triangle(facets, {corners[a], corners[b], corners[c]});
}

}  // namespace oscar::geometry
