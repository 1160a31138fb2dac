#include "geometry/modelling/loops.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "base/interrupt.hpp"
#include "geometry/modelling/box_tree.hpp"

namespace oscar::geometry {
namespace {

struct LoopEdge {
    Vec2 from;
    Vec2 to;
};

/// Finds the edges of a loop that come near a line. Each run of edges has a rectangle along its longest one,
/// since upright boxes around the long teeth of a gear would all overlap.
class StripTree {
public:
    explicit StripTree(const Loop& loop) : loop_(loop) {
        if (!loop.empty()) add(0, loop.size());
    }

    void for_each_near(const LoopEdge& line, const auto& visit) const {
        for (std::size_t at = 0; at < strips_.size();) {
            const Strip& strip = strips_[at];
            const bool is_met = strip.meets(line);
            for (std::size_t i = strip.first; is_met && strip.next == at + 1 && i < strip.last; ++i)
                visit(edge(i));
            at = is_met ? at + 1 : strip.next;
        }
    }

    bool encloses(const Vec2& point, double rightmost) const {
        bool is_inside = false;
        for_each_near({point, {std::max(rightmost, point.x), point.y}}, [&](const LoopEdge& edge) {
            const auto& [a, b] = edge;
            if ((a.y > point.y) != (b.y > point.y) && (orient2d(a, b, point) > 0) == (b.y > a.y))
                is_inside = !is_inside;
        });
        return is_inside;
    }

private:
    struct Strip {
        Vec2 to_local(const Vec2& point) const {
            return {along.x * point.x + along.y * point.y, along.x * point.y - along.y * point.x};
        }
        bool meets(const LoopEdge& line) const {
            const Vec2 a = to_local(line.from);
            const Vec2 b = to_local(line.to);
            if (std::max(a.x, b.x) < low.x || std::min(a.x, b.x) > high.x || std::max(a.y, b.y) < low.y ||
                std::min(a.y, b.y) > high.y)
                return false;
            const Vec2 size = high - low;
            return std::abs(orient2d(a, b, low) + orient2d(a, b, high)) <=
                   std::abs(b.x - a.x) * size.y + std::abs(b.y - a.y) * size.x;
        }

        std::size_t first;
        std::size_t last;
        std::size_t next = 0;  ///< The first strip that is not within it.
        Vec2 along{1, 0};
        Vec2 low{infinity};
        Vec2 high{-infinity};
    };

    LoopEdge edge(std::size_t index) const { return {loop_[index], loop_[(index + 1) % loop_.size()]}; }

    Strip strip_around(std::size_t first, std::size_t last) const {
        Strip strip{first, last};
        double longest = 0;
        for (std::size_t i = first; i < last; ++i) {
            const auto [from, to] = edge(i);
            const double length = glm::distance(from, to);
            if (length > longest) strip.along = (to - from) / (longest = length);
        }
        for (std::size_t i = first; i <= last; ++i) {
            const Vec2 point = strip.to_local(loop_[i % loop_.size()]);
            strip.low = {std::min(strip.low.x, point.x), std::min(strip.low.y, point.y)};
            strip.high = {std::max(strip.high.x, point.x), std::max(strip.high.y, point.y)};
        }
        const double rounding = 1e-12 * (glm::length(strip.low) + glm::length(strip.high));
        strip.low -= rounding;
        strip.high += rounding;
        return strip;
    }

    void add(std::size_t first, std::size_t last) {
        constexpr std::size_t max_leaf_size = 8;
        const std::size_t at = strips_.size();
        strips_.push_back(strip_around(first, last));
        if (last - first > max_leaf_size) {
            add(first, (first + last) / 2);
            add((first + last) / 2, last);
        }
        strips_[at].next = strips_.size();
    }

    const Loop& loop_;
    std::vector<Strip> strips_;
};

std::vector<Bounds> boxes_of_loops(const std::vector<Loop>& loops) {
    std::vector<Bounds> boxes(loops.size());
    for (std::size_t i = 0; i < loops.size(); ++i) {
        for (const Vec2& point : loops[i]) boxes[i].add(Vec3(point, 0));
    }
    return boxes;
}

struct LoopIndex {
    explicit LoopIndex(const std::vector<Loop>& loops)
        : boxes(boxes_of_loops(loops)), box_tree(boxes), edges(loops.begin(), loops.end()) {}

    std::vector<Bounds> boxes;
    BoxTree box_tree;
    std::vector<StripTree> edges;
};

/// Whether the ends of one edge are on both sides of the line through another.
bool straddles(const LoopEdge& ends, const LoopEdge& line) {
    const double rounding = 1e-9 * glm::dot(line.to - line.from, line.to - line.from);
    const auto [low, high] =
        std::minmax({orient2d(line.from, line.to, ends.from), orient2d(line.from, line.to, ends.to)});
    return low < -rounding && high > rounding;
}

}  // namespace

double signed_area(const Loop& loop) {
    double twice = 0;
    for (std::size_t i = 2; i < loop.size(); ++i) twice += orient2d(loop[0], loop[i - 1], loop[i]);
    return twice / 2;
}

bool do_loops_cross(const std::vector<Loop>& loops) {
    const LoopIndex index(loops);
    bool cross = false;
    for (const Loop& loop : loops) {
        check_interrupt();
        for (std::size_t i = 0; i < loop.size() && !cross; ++i) {
            const LoopEdge own{loop[i], loop[(i + 1) % loop.size()]};
            const Bounds box{Vec3(glm::min(own.from, own.to), 0), Vec3(glm::max(own.from, own.to), 0)};
            index.box_tree.for_each_overlapping(box, [&](std::size_t near) {
                index.edges[near].for_each_near(own, [&](const LoopEdge& other) {
                    cross = cross || (straddles(own, other) && straddles(other, own));
                });
            });
        }
    }
    return cross;
}

std::vector<std::vector<std::size_t>> enclosing_loops(const std::vector<Loop>& loops, double fraction) {
    constexpr std::size_t max_tested_points = 200;
    const LoopIndex index(loops);
    std::vector<std::vector<std::size_t>> around(loops.size());
    for (std::size_t own = 0; own < loops.size(); ++own) {
        check_interrupt();
        const Loop& loop = loops[own];
        const std::size_t tried = std::min(loop.size(), max_tested_points);
        std::map<std::size_t, int> held;
        for (std::size_t i = 0; i < tried; ++i) {
            const Vec2& point = loop[i * loop.size() / tried];
            index.box_tree.for_each_overlapping({Vec3(point, 0), Vec3(point, 0)}, [&](std::size_t other) {
                if (other != own && index.edges[other].encloses(point, index.boxes[other].high.x))
                    ++held[other];
            });
        }
        for (const auto& [other, points] : held) {
            if (points > fraction * static_cast<double>(tried)) around[own].push_back(other);
        }
    }
    return around;
}

std::vector<std::vector<Loop>> nest_loops(std::vector<Loop> loops) {
    for (Loop& loop : loops) {
        loop.erase(std::unique(loop.begin(), loop.end()), loop.end());
        if (loop.size() > 1 && loop.front() == loop.back()) loop.pop_back();
    }
    std::erase_if(loops, [](const Loop& loop) { return !std::isnormal(signed_area(loop)); });
    std::ranges::stable_sort(loops, std::greater(),
                             [](const Loop& loop) { return std::abs(signed_area(loop)); });
    // Most of its points, since a hole may touch its outline, and the strokes of a letter may overlap.
    const std::vector<std::vector<std::size_t>> around = enclosing_loops(loops, 0.7);
    std::vector<std::vector<Loop>> polygons;
    std::vector<std::size_t> polygon_indices(loops.size());  // the polygon of each
    std::vector<bool> is_outline(loops.size());
    for (std::size_t own = 0; own < loops.size(); ++own) {
        // It is a hole in the first polygon whose outline holds it, and none of whose holes does.
        std::map<std::size_t, bool> is_in_solid;
        for (const std::size_t larger : around[own]) {
            if (larger < own) is_in_solid[polygon_indices[larger]] = is_outline[larger];
        }
        const auto home = std::ranges::find_if(is_in_solid, [](const auto& entry) { return entry.second; });
        is_outline[own] = home == is_in_solid.end();
        polygon_indices[own] = is_outline[own] ? polygons.size() : home->first;
        Loop& loop = loops[own];
        if ((signed_area(loop) > 0) != is_outline[own]) std::reverse(loop.begin(), loop.end());
        (is_outline[own] ? polygons.emplace_back() : polygons[polygon_indices[own]])
            .push_back(std::move(loop));
    }
    return polygons;
}

}  // namespace oscar::geometry
