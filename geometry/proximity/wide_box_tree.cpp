#include "geometry/proximity/wide_box_tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry/proximity/placement.hpp"

namespace oscar::geometry {
namespace {

constexpr double float_limit = 1e36;
constexpr double float_error = 1e-6;  // several roundings

struct BoxCentre {
    Vec3f position;
    std::uint32_t index;
};

/// As `nth_element`, whose time goes on branches that cannot be foreseen. That is left only what is short,
/// or what has had too many rounds, as equal numbers do.
void split_at(std::span<BoxCentre> centres, std::size_t place, int axis) {
    constexpr int max_rounds = 12;
    const auto key = [axis](const BoxCentre& centre) { return (&centre.position.x)[axis]; };
    for (int round = 0; round < max_rounds && place > 0 && centres.size() > 2; ++round) {
        const float first = key(centres.front());
        const float last = key(centres.back());
        const float pivot = (first + key(centres[place]) + last) / 3;
        std::size_t below = 0;
        for (BoxCentre& centre : centres) {
            const bool is_below = key(centre) < pivot;
            std::swap(centre, centres[below]);
            below += is_below ? 1 : 0;
        }
        centres = place < below ? centres.first(below) : centres.subspan(below);
        place -= place < below ? 0 : below;
    }
    if (place > 0)
        std::ranges::nth_element(centres, centres.begin() + static_cast<std::ptrdiff_t>(place), {}, key);
}

/// Sorts by halving, so that each run of `width`, of its square and so on lies close together.
void sort_into_clusters(std::span<BoxCentre> centres, std::size_t width) {
    if (centres.size() <= width) return;
    std::size_t cluster = width;
    while (cluster * width < centres.size()) cluster *= width;
    const std::size_t half = ((centres.size() - 1) / cluster + 1) / 2 * cluster;
    Vec3f low = centres[0].position;
    Vec3f high = low;
    for (const BoxCentre& centre : centres) {
        low = glm::min(low, centre.position);
        high = glm::max(high, centre.position);
    }
    const Vec3f size = high - low;
    const int axis = size.x > std::max(size.y, size.z) ? 0 : (size.y > size.z ? 1 : 2);
    split_at(centres, half, axis);
    sort_into_clusters(centres.first(half), width);
    sort_into_clusters(centres.subspan(half), width);
}

Vec3 within_floats(const Vec3& vector) {
    return glm::clamp(vector, -float_limit, float_limit);
}

}  // namespace

WideBoxTree::WideBoxTree(const std::vector<Bounds>& boxes)
    : order_(boxes.size()), found_(boxes.size() + width), above_(found_.size()) {
    if (boxes.empty()) return;
    origin_ = boxes[boxes.size() / 2].centre();
    std::vector<BoxCentre> centres(boxes.size());
    for (std::uint32_t i = 0; i < boxes.size(); ++i)
        centres[i] = {within_floats(boxes[i].centre() - origin_), i};
    sort_into_clusters(centres, width);
    std::ranges::transform(centres, order_.begin(), &BoxCentre::index);
    std::vector<Bounds> level;
    level.reserve(boxes.size());
    for (const std::uint32_t i : order_)
        level.push_back({within_floats(boxes[i].low - origin_), within_floats(boxes[i].high - origin_)});
    while (level.size() > 1 || levels_.empty()) level = add_level(level);
}

std::vector<Bounds> WideBoxTree::add_level(const std::vector<Bounds>& children) {
    std::vector<Bounds> parents((children.size() - 1) / width + 1);
    std::vector<Node>& nodes = levels_.emplace_back(parents.size());
    nodes.back().centres[0].fill(NAN);
    for (std::size_t i = 0; i < children.size(); ++i) {
        const Bounds& box = children[i];
        parents[i / width].add(box);
        const Vec3 centre = box.centre();
        const Vec3 half = (box.high - centre) * (1 + float_error) + magnitudes(centre) * float_error;
        for (int axis = 0; axis < 3; ++axis) {
            nodes[i / width].centres[axis][i % width] = static_cast<float>(centre[axis]);
            nodes[i / width].half_sizes[axis][i % width] = static_cast<float>(half[axis]);
        }
    }
    return parents;
}

std::span<const std::uint32_t> WideBoxTree::find_near(const Vec3& position, double radius) {
    if (levels_.empty()) return {};
    const Vec3 relative = within_floats(position - origin_);
    const Vec3f point(relative);
    const double reach = 2 * (radius + float_error * (radius + glm::length(relative)));
    const float limit = reach * reach < float_limit ? static_cast<float>(reach * reach) : INFINITY;
    // Twice the distance along an axis, or 0, in a form that compilers turn into vector code.
    const auto gap = [](float offset, float half_size) {
        const float outside = std::abs(offset) - half_size;
        return outside + std::abs(outside);
    };
    found_[0] = 0;
    std::size_t count = 1;
    for (std::size_t level = levels_.size(); level-- > 0;) {
        found_.swap(above_);
        for (const std::uint32_t index : std::span(above_).first(std::exchange(count, 0))) {
            const Node& node = levels_[level][index];
            std::array<std::uint32_t, width> hits{};
            for (std::size_t lane = 0; lane < width; ++lane) {
                const float x = gap(node.centres[0][lane] - point.x, node.half_sizes[0][lane]);
                const float y = gap(node.centres[1][lane] - point.y, node.half_sizes[1][lane]);
                const float z = gap(node.centres[2][lane] - point.z, node.half_sizes[2][lane]);
                hits[lane] = x * x + y * y + z * z <= limit ? 1 : 0;
            }
#pragma GCC unroll 8
            for (std::size_t lane = 0; lane < width; ++lane) {
                found_[count] = index * width + lane;
                count += hits[lane];
            }
        }
    }
    return std::span(found_).first(count);
}

}  // namespace oscar::geometry
