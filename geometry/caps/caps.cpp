#include "geometry/caps/caps.hpp"

#include <numeric>

#include "base/for_each_index.hpp"
#include "geometry/caps/shells.hpp"
#include "geometry/modelling/box_tree.hpp"
#include "geometry/modelling/polygons.hpp"

namespace oscar::geometry {
namespace {

/// Sorts a section's loops into outlines and holes. Unlike `nest_loops`, it heeds their directions.
class LoopNesting {
public:
    LoopNesting(std::vector<SectionLoop> loops, Shells& shells) : loops_(std::move(loops)) {
        std::vector<Loop> lines;
        for (const SectionLoop& loop : loops_) {
            lines.push_back(loop.points);
            areas_.push_back(signed_area(loop.points));
        }
        std::vector<std::size_t> order(loops_.size());
        std::iota(order.begin(), order.end(), 0);
        const auto size_of = [&](std::size_t loop) { return std::abs(areas_[loop]); };
        std::ranges::stable_sort(order, std::greater(), size_of);
        // Nearly all of its points, since a hole may touch its outline.
        around_ = enclosing_loops(lines, 0.9);
        for (std::size_t own = 0; own < loops_.size(); ++own) {
            std::erase_if(around_[own], [&](std::size_t i) { return size_of(i) < size_of(own) * 1.000001; });
            std::ranges::stable_sort(around_[own], {}, size_of);
        }
        find_buried(shells);
        outlines_.resize(loops_.size());
        for (const std::size_t own : order) outlines_[own] = outline_for(own);
    }

    std::vector<Cap> caps() const {
        std::vector<std::vector<std::size_t>> polygons(loops_.size());
        for (std::size_t own = 0; own < loops_.size(); ++own) {
            std::vector<std::size_t>& polygon = polygons[outlines_[own]];
            polygon.insert(is_outline(own) ? polygon.begin() : polygon.end(), own);
        }
        std::erase_if(polygons, [](const auto& polygon) { return polygon.empty(); });
        std::vector<Cap> made(polygons.size());
        for_each_index(made.size(), [&](std::size_t i) { made[i] = filled(polygons[i]); });
        return made;
    }

private:
    bool is_outline(std::size_t loop) const { return outlines_[loop] == loop; }
    bool run_alike(std::size_t a, std::size_t b) const {
        return loops_[a].has_direction && loops_[b].has_direction && (areas_[a] > 0) == (areas_[b] > 0);
    }

    /// It matters only for a loop that runs the same way as the next one round it.
    void find_buried(Shells& shells) {
        std::vector<std::size_t> doubtful;
        std::vector<std::uint32_t> triangles;
        for (std::size_t own = 0; own < loops_.size(); ++own) {
            if (around_[own].empty() || !run_alike(own, around_[own][0])) continue;
            doubtful.push_back(own);
            triangles.push_back(loops_[own].crossings[0].triangle);
        }
        const std::vector<bool> found = shells.are_buried(triangles);
        are_buried_.resize(loops_.size());
        for (std::size_t i = 0; i < doubtful.size(); ++i) are_buried_[doubtful[i]] = found[i];
    }

    /// The outline in which the loop is a hole, or else itself. Those of larger loops are known.
    std::size_t outline_for(std::size_t own) const {
        const std::vector<std::size_t>& around = around_[own];
        for (const std::size_t outer : around) {
            const auto is_its_hole = [&](std::size_t other) {
                return other != outer && outlines_[other] == outer;
            };
            if (!is_outline(outer) || std::ranges::any_of(around, is_its_hole)) continue;
            return !run_alike(own, outer) || are_buried_[own] ? outer : own;
        }
        return own;
    }

    Cap filled(std::span<const std::size_t> polygon) const {
        const bool is_clockwise = areas_[polygon[0]] < 0;
        Cap cap{.faces_back = is_clockwise && loops_[polygon[0]].has_direction};
        std::vector<Loop> lines;
        for (const std::size_t own : polygon) {
            const SectionLoop& loop = loops_[own];
            const std::size_t first = cap.points.size();
            for (std::size_t i = 0; i < loop.points.size(); ++i)
                cap.rim.push_back({loop.crossings[i],
                                   static_cast<std::uint32_t>(first + (i + 1) % loop.points.size()),
                                   (areas_[own] > 0) == is_outline(own)});
            cap.points.insert(cap.points.end(), loop.points.begin(), loop.points.end());
            lines.push_back(loop.points);
        }
        for (const auto& [a, b, c] : fill_polygon(lines)) {
            if (a == b || b == c || c == a) continue;
            cap.triangles.push_back(is_clockwise ? Triangle{a, c, b} : Triangle{a, b, c});
        }
        return cap;
    }

    std::vector<SectionLoop> loops_;
    std::vector<double> areas_;
    std::vector<std::vector<std::size_t>> around_;  ///< The loops round each, from the smallest.
    std::vector<bool> are_buried_;
    std::vector<std::size_t> outlines_;
};

}  // namespace

std::vector<Cap> caps_of(const PlaneSides& sides) {
    std::vector<SectionLoop> loops = section_of(sides);
    Shells shells(sides.mesh);
    shells.keep_closed(loops);
    std::vector<Cap> caps = LoopNesting(std::move(loops), shells).caps();
    std::vector<Bounds> boxes(caps.size());
    for (std::size_t i = 0; i < caps.size(); ++i) {
        for (const Vec2& point : caps[i].points) boxes[i].add(Vec3(point, 0));
    }
    const std::vector<double> depths = stacking_depths(boxes);
    for (std::size_t i = 0; i < caps.size(); ++i) caps[i].depth = depths[i];
    return caps;
}

TriangleMesh bare_mesh_of(std::span<const Cap> caps, const PlaneSides& sides) {
    std::vector<Vec3f> points;
    std::vector<Triangle> triangles;
    for (const Cap& cap : caps) {
        const auto first = static_cast<std::uint32_t>(points.size());
        for (std::size_t i = 0; i < cap.points.size(); ++i) {
            const Vec3 point =
                i < cap.rim.size() ? Vec3(sides.position(cap.rim[i].start)) : sides.in_space(cap.points[i]);
            points.emplace_back(point - sides.plane.normal * cap.depth);
        }
        for (const auto& [a, b, c] : cap.triangles)
            triangles.push_back(
                {first + a, first + (cap.faces_back ? c : b), first + (cap.faces_back ? b : c)});
    }
    return {{sides.mesh.origin, std::move(points)}, std::move(triangles)};
}

std::vector<double> stacking_depths(std::span<const Bounds> boxes) {
    // As fractions of the size of all: enough for a renderer's depth test, and too little to see.
    constexpr double step = 1e-4;
    constexpr double deepest = 2e-3;
    std::vector<std::size_t> order(boxes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return boxes[i].radius(); });
    const BoxTree tree(boxes);
    std::vector<double> depths(boxes.size(), -1);
    Bounds all;
    double levels = 1;
    for (const std::size_t own : order) {
        double level = 0;
        tree.for_each_overlapping(boxes[own], [&](std::size_t i) { level = std::max(level, depths[i] + 1); });
        depths[own] = level;
        levels = std::max(levels, level);
        all.add(boxes[own]);
    }
    for (double& depth : depths) depth *= all.radius() * std::min(step, deepest / levels);
    return depths;
}

}  // namespace oscar::geometry
