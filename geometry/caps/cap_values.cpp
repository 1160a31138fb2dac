#include "geometry/caps/cap_values.hpp"

#include <map>

#include "geometry/caps/cap_refinement.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/modelling/box_tree.hpp"
#include "geometry/modelling/loops.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

bool are_alike(double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
}

/// Many small patches, such as a molecular surface's elements, say nothing of what is inside.
bool is_patchwork(const Cap& cap, std::span<const double> labels) {
    constexpr int max_changes = 16;
    int changes = 0;
    for (std::size_t i = 0; i < labels.size(); ++i)
        changes += are_alike(labels[i], labels[cap.rim[i].next]) ? 0 : 1;
    return changes > max_changes;
}

double commonest_of(std::span<const double> labels) {
    std::map<double, int> counts;
    for (const double label : labels) {
        if (!std::isnan(label)) ++counts[label];
    }
    return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

std::vector<double> values_on_rim(const Cap& cap, const RimValues& values, std::size_t component) {
    std::vector<double> found;
    found.reserve(cap.rim.size());
    for (const Cap::RimEdge& edge : cap.rim) found.push_back(values.at(edge.start, component));
    if (values.is_discrete && is_patchwork(cap, found)) std::ranges::fill(found, commonest_of(found));
    return found;
}

bool is_uniform(std::span<const double> values) {
    return std::ranges::all_of(values, [&](double value) { return are_alike(value, values[0]); });
}

/// Finds the nearest edge of a cap's rim.
class RimSearch {
public:
    explicit RimSearch(const Cap& cap) : cap_(cap), tree_(boxes_of(cap)) {}

    std::size_t nearest_to(const Vec2& point) const {
        const auto distance_to = [&](const Bounds& box) {
            return glm::distance(point, glm::clamp(point, Vec2(box.low), Vec2(box.high)));
        };
        double least = infinity;
        std::size_t nearest = 0;
        tree_.search_nearest(distance_to, least, [&](std::size_t edge) {
            const Vec2 offset = point - cap_.points[edge];
            const Vec2 along = cap_.points[cap_.rim[edge].next] - cap_.points[edge];
            const double distance = glm::distance(
                offset, along * std::clamp(glm::dot(offset, along) / glm::dot(along, along), 0.0, 1.0));
            if (distance < least) std::tie(least, nearest) = std::pair(distance, edge);
        });
        return nearest;
    }

private:
    static std::vector<Bounds> boxes_of(const Cap& cap) {
        std::vector<Bounds> boxes(cap.rim.size());
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            for (const std::size_t end : {i, std::size_t{cap.rim[i].next}})
                boxes[i].add(Vec3(cap.points[end], 0));
        }
        return boxes;
    }

    const Cap& cap_;
    BoxTree tree_;
};

/// Hormann and Floater's mean value interpolation. It passes over edges that lack a value.
double mean_value_at(const Cap& cap, std::span<const double> on_rim, const Vec2& point) {
    double sum = 0;
    double weights = 0;
    for (std::size_t i = 0; i < cap.rim.size(); ++i) {
        const std::uint32_t next = cap.rim[i].next;
        if (!std::isfinite(on_rim[i] + on_rim[next])) continue;
        const Vec2 a = cap.points[i] - point;
        const Vec2 b = cap.points[next] - point;
        const double to_a = glm::length(a);
        const double to_b = glm::length(b);
        const double bend = to_a * to_b + glm::dot(a, b);
        const double mixed = on_rim[i] * to_b + on_rim[next] * to_a;
        if (bend <= 1e-12 * to_a * to_b) return mixed / (to_a + to_b);  // the point is on this edge
        const double weight =
            orient2d(Vec2(0), a, b) / (bend * to_a * to_b) * (cap.rim[i].has_cap_on_left ? 1 : -1);
        sum += weight * mixed;
        weights += weight * (to_a + to_b);
    }
    return sum / weights;
}

constexpr std::size_t points_in_block = 64;

Buffer<double> interpolated_over(const Cap& cap, std::span<const double> on_rim, bool on_triangles) {
    Range range;
    for (const double value : on_rim) {
        if (std::isfinite(value)) range.add(Range{value, value});
    }
    Buffer<double> values(on_rim.begin(), on_rim.end());
    values.resize(cap.points.size());
    const auto fill = [&](std::size_t added) {
        const double value = mean_value_at(cap, on_rim, cap.points[on_rim.size() + added]);
        values[on_rim.size() + added] = range.empty() ? NAN : std::clamp(value, range.low, range.high);
    };
    for_each_item(values.size() - on_rim.size(), fill, points_in_block);
    if (!on_triangles) return values;
    return array_of(cap.triangles.size(), [&](std::size_t t) {
        const auto [a, b, c] = cap.triangles[t];
        return (values[a] + values[b] + values[c]) / 3;
    });
}

Buffer<std::size_t> nearest_rim_edges(const Cap& cap, bool of_triangles) {
    const RimSearch search(cap);
    Buffer<std::size_t> edges(of_triangles ? cap.triangles.size() : cap.points.size());
    const auto find = [&](std::size_t i) {
        if (!of_triangles) return i < cap.rim.size() ? i : search.nearest_to(cap.points[i]);
        const auto [a, b, c] = cap.triangles[i];
        return search.nearest_to((cap.points[a] + cap.points[b] + cap.points[c]) / 3.0);
    };
    for_each_item(edges.size(), [&](std::size_t i) { edges[i] = find(i); }, points_in_block);
    return edges;
}

std::vector<double> spread_over_one(const Cap& cap, const RimValues& values) {
    const std::size_t count = values.on_triangles ? cap.triangles.size() : cap.points.size();
    std::vector<double> spread(count * values.width);
    Buffer<std::size_t> nearest;
    for (std::size_t c = 0; c < values.width; ++c) {
        const std::vector<double> on_rim = values_on_rim(cap, values, c);
        const auto fill = [&](const auto& value_at) {
            for (std::size_t i = 0; i < count; ++i) spread[i * values.width + c] = value_at(i);
        };
        if (is_uniform(on_rim)) {
            fill([&](std::size_t) { return on_rim[0]; });
        } else if (values.is_discrete) {
            if (nearest.empty()) nearest = nearest_rim_edges(cap, values.on_triangles);
            fill([&](std::size_t i) { return on_rim[nearest[i]]; });
        } else {
            const Buffer<double> inside = interpolated_over(cap, on_rim, values.on_triangles);
            fill([&](std::size_t i) { return inside[i]; });
        }
    }
    return spread;
}

/// `size` is that of the whole section.
void refine_one(Cap& cap, std::span<const RimValues> shown, double size) {
    constexpr double smooth_spacing = 1.0 / 40;
    constexpr double border_spacing = 1.0 / 500;
    constexpr std::size_t max_added_points = 20000;
    bool varies = false;
    std::vector<std::vector<double>> labels;
    for (const RimValues& values : shown) {
        for (std::size_t c = 0; c < values.width; ++c) {
            std::vector<double> on_rim = values_on_rim(cap, values, c);
            if (is_uniform(on_rim)) continue;
            varies = true;
            if (values.is_discrete) labels.push_back(std::move(on_rim));
        }
    }
    if (!varies) return;
    const RimSearch search(cap);
    std::vector<std::size_t> nearest(cap.rim.size());
    std::iota(nearest.begin(), nearest.end(), 0);
    const auto is_too_long = [&](std::uint32_t from, std::uint32_t to) {
        const double length = glm::distance(cap.points[from], cap.points[to]) / size;
        if (length > smooth_spacing) return true;
        if (labels.empty() || length <= border_spacing) return false;
        while (nearest.size() < cap.points.size())
            nearest.push_back(search.nearest_to(cap.points[nearest.size()]));
        return std::ranges::any_of(
            labels, [&](const auto& label) { return !are_alike(label[nearest[from]], label[nearest[to]]); });
    };
    refine_cap(cap, is_too_long, cap.rim.size() + max_added_points);
}

}  // namespace

RimValues rim_values_of(const Field& field, std::function<std::size_t(std::uint32_t, int)> item_at) {
    const bool is_discrete = field.info.is_discrete();
    const auto at = [=, values = FieldValues(field), width = field.width(), item = std::move(item_at)](
                        const EdgeCrossing& crossing, std::size_t component) {
        const double from = values[item(crossing.triangle, crossing.from) * width + component];
        const double to = values[item(crossing.triangle, crossing.to) * width + component];
        if (is_discrete || from == to) return crossing.weight <= 0.5F ? from : to;
        return crossing.blend([&](int corner) { return corner == crossing.from ? from : to; });
    };
    return {field.width(), is_discrete, field.info.on_cells, at};
}

void refine_for(std::span<Cap> caps, std::span<const RimValues> shown) {
    Bounds box;
    for (const Cap& cap : caps) {
        for (const Vec2& point : cap.points) box.add(Vec3(point, 0));
    }
    for_each_index(caps.size(), [&](std::size_t i) { refine_one(caps[i], shown, 2 * box.radius()); });
}

std::vector<double> spread_over(std::span<const Cap> caps, const RimValues& values) {
    std::vector<std::vector<double>> each(caps.size());
    for_each_index(caps.size(), [&](std::size_t i) { each[i] = spread_over_one(caps[i], values); });
    std::vector<double> all;
    for (const std::vector<double>& own : each) all.insert(all.end(), own.begin(), own.end());
    return all;
}

}  // namespace oscar::geometry
