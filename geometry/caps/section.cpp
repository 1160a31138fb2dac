#include "geometry/caps/section.hpp"

#include <cfloat>
#include <numbers>

#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/modelling/box_tree.hpp"
#include "geometry/modelling/loops.hpp"

namespace oscar::geometry {
namespace {

/// Each crossed triangle gives a segment. Its ends are numbered in pairs, with the start even.
class SegmentJoiner {
public:
    explicit SegmentJoiner(const PlaneSides& sides) {
        for (const std::uint32_t triangle : sides.crossed) add_segment(sides, triangle);
        join_coincident_ends();
        // The narrowest gaps first, so that a wide one takes no end that has a better match.
        for (const double fraction : {1e-6, 1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, max_gap})
            bridge_gaps(fraction * 2 * box_.radius());
    }

    std::vector<SectionLoop> loops() {
        std::vector<SectionLoop> found;
        for (Index start = 0; start < ends_.size(); start += 2) {
            if (std::optional<SectionLoop> loop = loop_from(start)) found.push_back(std::move(*loop));
        }
        return found;
    }

private:
    using Index = std::uint32_t;
    static constexpr Index loose = ~0U;
    static constexpr double max_gap = 0.2;  ///< As a fraction of the section's width, and of a loop's length.

    struct End {
        Vec2 point;
        EdgeCrossing crossing;
        Index mate = loose;
        bool is_visited = false;
    };

    void add_segment(const PlaneSides& sides, std::uint32_t triangle) {
        std::array<End, 2> pair{};
        for (int corner = 0; corner < 3; ++corner) {
            const int next = (corner + 1) % 3;
            if (sides.is_behind(triangle, corner) == sides.is_behind(triangle, next)) continue;
            const EdgeCrossing crossing = sides.crossing(triangle, corner, next);
            pair[sides.is_behind(triangle, corner) ? 1 : 0] = {sides.flattened(sides.position(crossing)),
                                                               crossing};
        }
        if (!std::isnormal(glm::distance(pair[0].point, pair[1].point))) return;
        for (const End& end : pair) {
            ends_.push_back(end);
            box_.add(Vec3(end.point, 0));
        }
    }

    void join(Index a, Index b) {
        ends_[a].mate = b;
        ends_[b].mate = a;
    }
    bool is_loose(Index end) const { return ends_[end].mate == loose; }

    /// The angle to the left from a segment that ends here to one that starts here. Going back is least.
    double turn_between(Index arrival, Index departure) const {
        const Vec2 in = ends_[arrival].point - ends_[arrival ^ 1U].point;
        const Vec2 out = ends_[departure ^ 1U].point - ends_[departure].point;
        const double angle = std::atan2(orient2d(Vec2(0), in, out), glm::dot(in, out));
        return angle > std::numbers::pi - 1e-3 ? -std::numbers::pi : angle;
    }

    /// Where solids touch, the sharpest turn to the left keeps each one's loop its own.
    void join_at_junction(std::span<const Index> meeting) {
        for (const Index arrival : meeting) {
            Index best = loose;
            for (const Index departure : meeting) {
                if (arrival % 2 == 0 || departure % 2 == 1 || !is_loose(departure)) continue;
                if (best == loose || turn_between(arrival, departure) > turn_between(arrival, best))
                    best = departure;
            }
            if (best != loose) join(arrival, best);
        }
    }

    void join_coincident_ends() {
        constexpr std::size_t max_at_junction = 64;
        std::vector<Index> order(ends_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {},
                          [&](Index end) { return std::tuple(ends_[end].point.x, ends_[end].point.y, end); });
        for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
            while (last < order.size() && ends_[order[last]].point == ends_[order[first]].point) ++last;
            const std::span meeting = std::span(order).subspan(first, last - first);
            if (meeting.size() > 2 && meeting.size() <= max_at_junction) join_at_junction(meeting);
            Index waiting = loose;
            for (const Index end : meeting) {
                if (!is_loose(end)) continue;
                if (waiting != loose) join(waiting, end);
                waiting = waiting == loose ? end : loose;
            }
        }
    }

    void bridge_gaps(double widest) {
        std::vector<Index> open;
        std::vector<Bounds> places;
        for (Index end = 0; end < ends_.size(); ++end) {
            if (!is_loose(end)) continue;
            open.push_back(end);
            places.push_back({Vec3(ends_[end].point, 0), Vec3(ends_[end].point, 0)});
        }
        const BoxTree tree(places);
        std::vector<std::tuple<double, Index, Index>> gaps;
        for (const Index end : open) {
            const Vec3 place(ends_[end].point, 0);
            const auto distance_to = [&](const Bounds& box) {
                return glm::distance(place, glm::clamp(place, box.low, box.high));
            };
            double least = widest;
            Index nearest = loose;
            tree.search_nearest(distance_to, least, [&](std::size_t i) {
                // Two starts or two ends are joined only if that is much the best choice.
                const double gap = distance_to(places[i]) * ((open[i] ^ end) % 2 == 0 ? 8 : 1);
                if (open[i] != end && gap < least) std::tie(least, nearest) = std::pair(gap, open[i]);
            });
            if (nearest != loose) gaps.emplace_back(least, end, nearest);
        }
        std::ranges::sort(gaps);
        for (const auto& [gap, a, b] : gaps) {
            if (is_loose(a) && is_loose(b)) join(a, b);
        }
    }

    std::optional<SectionLoop> loop_from(Index start) {
        if (ends_[start].is_visited) return std::nullopt;
        SectionLoop loop;
        const auto add = [&](const End& end) {
            loop.points.push_back(end.point);
            loop.crossings.push_back(end.crossing);
        };
        double length = 0;
        double bridged = 0;
        Index at = start;
        while (!ends_[at].is_visited) {
            End& end = ends_[at ^ 1U];
            ends_[at].is_visited = end.is_visited = true;
            if (end.mate == loose) return std::nullopt;
            const double gap = glm::distance(end.point, ends_[end.mate].point);
            add(ends_[at]);
            // The two sides of a hairline gap could cross, so they become one point.
            if (gap > 1e-3 * box_.radius()) add(end);
            length += glm::distance(ends_[at].point, end.point) + gap;
            bridged += gap;
            loop.has_direction = loop.has_direction && at % 2 == 0;
            at = end.mate;
        }
        const bool has_area = std::abs(signed_area(loop.points)) > 1e-8 * length * length;
        if (at != start || bridged > max_gap * length || !has_area) return std::nullopt;
        return loop;
    }

    std::vector<End> ends_;
    Bounds box_;
};

}  // namespace

PlaneSides::PlaneSides(const TriangleMesh& sorted, const CutPlane& cutting)
    : mesh(sorted), plane(cutting), axes(plane.axes()) {
    heights = array_of(mesh.points.size(), [&](std::size_t i) {
        const Vec3 point = mesh.points[i];
        const double height = plane.height_of(point);
        const double rounding = 2 * FLT_EPSILON * glm::dot(glm::abs(point), glm::abs(plane.normal));
        return std::abs(height) <= rounding ? 0.0F : static_cast<float>(std::clamp(height, -1e30, 1e30));
    });
    corners_behind = array_of(mesh.triangles.size(), [&](std::size_t i) {
        const auto [a, b, c] = mesh.triangles[i];
        const int count = int{heights[a] < 0} + int{heights[b] < 0} + int{heights[c] < 0};
        return static_cast<std::uint8_t>(std::isnan(heights[a] + heights[b] + heights[c]) ? 0 : count);
    });
    crossed = indices_where(corners_behind.size(), [&](std::size_t i) { return corners_behind[i] % 3 != 0; });
}

EdgeCrossing PlaneSides::crossing(std::uint32_t triangle, int corner, int other) const {
    // Always from behind, so that both triangles at an edge get the very same point.
    if (!is_behind(triangle, corner)) std::swap(corner, other);
    const float below = heights[mesh.triangles[triangle][corner]];
    const float above = heights[mesh.triangles[triangle][other]];
    return {triangle, static_cast<std::uint8_t>(corner), static_cast<std::uint8_t>(other),
            below / (below - above)};
}

Vec3f PlaneSides::position(const EdgeCrossing& crossing) const {
    return crossing.blend(
        [&](int corner) { return Vec3(mesh.points[mesh.triangles[crossing.triangle][corner]]); });
}

std::vector<SectionLoop> section_of(const PlaneSides& sides) {
    return SegmentJoiner(sides).loops();
}

}  // namespace oscar::geometry
