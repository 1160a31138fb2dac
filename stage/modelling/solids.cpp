#include "stage/modelling/solids.hpp"

#include <algorithm>

#include "base/interrupt.hpp"
#include "stage/modelling/triangle_tree.hpp"

namespace oscar {
namespace {

/// Convex, and a part of one triangle.
using Fragment = std::vector<Vec3>;

struct CuttingPlane {
    Vec3 normal;
    Vec3 point;

    double height_of(const Vec3& place) const { return glm::dot(place - point, normal); }
    Range heights_of(std::span<const Vec3> places) const {
        Range heights;
        for (const Vec3& place : places) heights.add(height_of(place));
        return heights;
    }
};

enum class Where : std::uint8_t { outside, inside, on_facing_alike, on_facing_against };

/// One solid, as the triangles of the other meet it.
class Obstacle {
    static constexpr std::array odd_ways{Vec3(0.5377, 0.6218, 0.5694), Vec3(-0.7213, 0.3117, -0.6185),
                                         Vec3(0.2791, -0.8423, 0.4611)};

public:
    Obstacle(const Facets& facets, double tolerance)
        : facets_(facets), tree_(facets), tolerance_(tolerance) {}

    /// Pieces of a triangle, none of which crosses this solid's surface.
    std::vector<Fragment> cut(const std::array<Vec3, 3>& triangle, const Vec3& normal) const {
        Bounds box;
        for (const Vec3& corner : triangle) box.add(corner);
        std::vector<Fragment> fragments{{triangle.begin(), triangle.end()}};
        const CuttingPlane own{normal, triangle[0]};
        for_each_near(box, [&](std::uint32_t other) {
            const std::array<Vec3, 3> corners = facets_.corners(other);
            const Range heights = own.heights_of(corners);
            if (heights.low > tolerance_ || heights.high < -tolerance_) return;
            // One that lies in the same plane needs no cut: its region ends where a neighbour leaves the
            // plane.
            if (heights.low >= -tolerance_ && heights.high <= tolerance_) return;
            const Vec3 facing = unit_or_zero(facets_.normal_of(other));
            const Vec3 along = unit_or_zero(glm::cross(normal, facing));
            if (along == Vec3(0)) return;
            // The tolerance is a distance within the triangle, however slightly the other one slants.
            const double margin = tolerance_ * glm::length(glm::cross(normal, facing));
            const Range reach = span_of(corners, own, along);
            for (std::size_t i = 0, known = fragments.size(); i < known; ++i)
                split(fragments, i, {facing, corners[0]}, along, reach, margin);
        });
        return fragments;
    }

    Where where_is(const Fragment& fragment, const Vec3& normal) const {
        Vec3 place(0);
        for (const Vec3& corner : fragment) place += corner / static_cast<double>(fragment.size());
        std::optional<Where> on_surface;
        for_each_near({place, place}, [&](std::uint32_t other) {
            const std::array<Vec3, 3> corners = facets_.corners(other);
            const Vec3 facing = unit_or_zero(facets_.normal_of(other));
            // Either may be the smaller, whose plane is less sure far away.
            const auto lies_in = [&](const CuttingPlane& plane, std::span<const Vec3> points) {
                const Range heights = plane.heights_of(points);
                return heights.low >= -tolerance_ && heights.high <= tolerance_;
            };
            if (std::abs(glm::dot(facing, normal)) < 0.999999 ||
                (!lies_in({facing, corners[0]}, fragment) && !lies_in({normal, place}, corners)))
                return;
            for (int i = 0; i < 3; ++i) {
                const Vec3 inwards =
                    glm::cross(facing, unit_or_zero(corners.at((i + 1) % 3) - corners.at(i)));
                if (glm::dot(place - corners.at(i), inwards) < -tolerance_) return;
            }
            on_surface = glm::dot(facing, normal) > 0 ? Where::on_facing_alike : Where::on_facing_against;
        });
        if (on_surface) return *on_surface;
        // A ray may slip through a seam, so a second one must agree or a third decides.
        const auto is_left = [&](const Vec3& way) { return crossings(place, way).second > 0; };
        const bool first = is_left(odd_ways[0]);
        return (first == is_left(odd_ways[1]) ? first : is_left(odd_ways[2])) ? Where::inside
                                                                              : Where::outside;
    }

    /// Whether one of its own triangles looks into it, however the others are turned.
    bool faces_inwards(std::size_t triangle) const {
        const auto [a, b, c] = facets_.corners(triangle);
        const Vec3 normal = unit_or_zero(facets_.normal_of(triangle));
        const auto is_odd = [&](const Vec3& way) {
            return crossings((a + b + c) / 3.0 + normal * tolerance_, way).first % 2 == 1;
        };
        return std::ranges::count_if(odd_ways, is_odd) > 1;
    }

private:
    void for_each_near(const Bounds& box, const auto& visit) const {
        const Bounds wide = box.grown(tolerance_);
        tree_.search(
            [&](const Bounds& other) {
                return other.low.x <= wide.high.x && other.low.y <= wide.high.y &&
                       other.low.z <= wide.high.z && other.high.x >= wide.low.x &&
                       other.high.y >= wide.low.y && other.high.z >= wide.low.z;
            },
            visit);
    }

    /// Where a convex polygon meets a plane, measured `along` the line in which they meet.
    Range span_of(std::span<const Vec3> polygon, const CuttingPlane& plane, const Vec3& along) const {
        Range span;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const Vec3& a = polygon[i];
            const Vec3& b = polygon[(i + 1) % polygon.size()];
            const double from = plane.height_of(a);
            const double to = plane.height_of(b);
            if (std::abs(from) <= tolerance_) span.add(glm::dot(a, along));
            if (from * to < 0) span.add(glm::dot(a + (b - a) * (from / (from - to)), along));
        }
        return span;
    }

    /// Only if the other triangle, which spans `reach`, really passes through the fragment.
    void split(std::vector<Fragment>& fragments, std::size_t index, const CuttingPlane& plane,
               const Vec3& along, const Range& reach, double margin) const {
        const Fragment& whole = fragments[index];
        const Range heights = plane.heights_of(whole);
        if (heights.low >= -margin || heights.high <= margin) return;
        const Range span = span_of(whole, plane, along);
        if (span.low >= reach.high || span.high <= reach.low) return;
        Fragment above;
        Fragment below;
        for (std::size_t i = 0; i < whole.size(); ++i) {
            const Vec3& a = whole[i];
            const Vec3& b = whole[(i + 1) % whole.size()];
            const double from = plane.height_of(a);
            const double to = plane.height_of(b);
            if (from >= -margin) above.push_back(a);
            if (from <= margin) below.push_back(a);
            if (std::min(from, to) >= -margin || std::max(from, to) <= margin) continue;
            above.push_back(a + (b - a) * (from / (from - to)));
            below.push_back(above.back());
        }
        fragments[index] = std::move(above);
        fragments.push_back(std::move(below));
    }

    /// How many triangles a ray meets, and how many more of them from behind than from the front.
    std::pair<int, int> crossings(const Vec3& start, const Vec3& way) const {
        const Vec3 slowness = 1.0 / way;
        int exits = 0;
        int entries = 0;
        tree_.search(
            [&](const Bounds& box) {
                const Vec3 to_low = (box.low - tolerance_ - start) * slowness;
                const Vec3 to_high = (box.high + tolerance_ - start) * slowness;
                const Vec3 in = glm::min(to_low, to_high);
                const Vec3 out = glm::max(to_low, to_high);
                return std::max({in.x, in.y, in.z, 0.0}) <= std::min({out.x, out.y, out.z});
            },
            [&](std::uint32_t other) {
                const auto [a, b, c] = facets_.corners(other);
                const Vec3 sides =
                    way * Mat3(glm::cross(a - start, b - start), glm::cross(b - start, c - start),
                               glm::cross(c - start, a - start));
                const double ahead = glm::dot(a - start, facets_.normal_of(other));
                if (ahead > 0 && std::min({sides.x, sides.y, sides.z}) > 0) ++exits;
                if (ahead < 0 && std::max({sides.x, sides.y, sides.z}) < 0) ++entries;
            });
        return {exits + entries, exits - entries};
    }

    const Facets& facets_;
    TriangleTree tree_;
    double tolerance_;
};

/// Adds a fragment of one of the triangles of `whole`, with what its corners carry.
void add_fragment(Facets& kept, const Facets& whole, std::size_t triangle, const Fragment& fragment) {
    const auto [a, b, c] = whole.corners(triangle);
    const Vec3 normal = whole.normal_of(triangle);
    const auto first = static_cast<std::uint32_t>(kept.points.size());
    kept.points.insert(kept.points.end(), fragment.begin(), fragment.end());
    for (std::uint32_t fan = 2; fan < fragment.size(); ++fan) {
        kept.triangles.push_back({first, first + fan - 1, first + fan});
        for (const std::uint32_t corner : kept.triangles.back()) {
            const Vec3& p = kept.points[corner];
            const Vec3f shares =
                normal * Mat3(glm::cross(b - p, c - p), glm::cross(c - p, a - p), glm::cross(a - p, b - p)) /
                glm::dot(normal, normal);
            const auto mixed = [&]<class Real, class T>(const std::vector<T>& values, const Real& /*type*/) {
                return Real(values[3 * triangle]) * shares.x + Real(values[3 * triangle + 1]) * shares.y +
                       Real(values[3 * triangle + 2]) * shares.z;
            };
            if (!whole.normals.empty()) kept.normals.push_back(mixed(whole.normals, Vec3f()));
            if (!whole.uvs.empty()) kept.uvs.push_back(mixed(whole.uvs, Vec2f()));
            if (!whole.colors.empty())
                kept.colors.emplace_back(glm::clamp(mixed(whole.colors, glm::vec4()) + 0.5F, 0.0F, 255.0F));
        }
    }
}

Facets parts_that_lie(const Facets& whole, const Facets& other, double tolerance,
                      std::initializer_list<Where> wanted) {
    const Obstacle obstacle(other, tolerance);
    Facets kept;
    for (std::size_t triangle = 0; triangle < whole.triangles.size(); ++triangle) {
        check_interrupt();
        const Vec3 normal = unit_or_zero(whole.normal_of(triangle));
        if (normal == Vec3(0)) continue;
        for (const Fragment& fragment : obstacle.cut(whole.corners(triangle), normal)) {
            if (std::ranges::count(wanted, obstacle.where_is(fragment, normal)) > 0)
                add_fragment(kept, whole, triangle, fragment);
        }
    }
    return kept;
}

}  // namespace

bool face_outwards(Facets& facets) {
    if (const std::optional<double> volume = facets.volume()) {
        if (*volume < 0) facets.turn_inside_out();
        return true;
    }
    const Obstacle whole(facets, 5e-7 * facets.bounds().radius());
    std::array<Facets, 2> sides;
    for (std::size_t triangle = 0; triangle < facets.triangles.size(); ++triangle) {
        const std::array<Vec3, 3> corners = facets.corners(triangle);
        if (facets.normal_of(triangle) != Vec3(0))
            add_fragment(sides.at(whole.faces_inwards(triangle) ? 1 : 0), facets, triangle,
                         {corners.begin(), corners.end()});
    }
    sides[1].turn_inside_out();
    sides[0].append(std::move(sides[1]));
    facets = std::move(sides[0]);
    return facets.volume().has_value();
}

Facets combined(SetOperation operation, const Facets& first, const Facets& second) {
    using enum Where;
    Bounds all = first.bounds();
    all.add(second.bounds());
    // The points have been floats.
    const double tolerance = 5e-7 * all.radius();
    const bool subtracts = operation == SetOperation::only_first;
    Facets result = parts_that_lie(first, second, tolerance,
                                   {operation == SetOperation::both ? inside : outside,
                                    subtracts ? on_facing_against : on_facing_alike});
    Facets more =
        parts_that_lie(second, first, tolerance, {operation == SetOperation::either ? outside : inside});
    if (subtracts) more.turn_inside_out();
    result.append(std::move(more));
    result.weld();
    return result;
}

}  // namespace oscar
