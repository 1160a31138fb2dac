#include "geometry/modelling/solid_surface.hpp"

#include <algorithm>

namespace oscar::geometry {
namespace {

constexpr std::array probe_directions{Vec3(0.5377, 0.6218, 0.5694), Vec3(-0.7213, 0.3117, -0.6185),
                                      Vec3(0.2791, -0.8423, 0.4611)};

/// A ray may slip through a seam, so a second one must agree or a third decides.
bool most_rays(const auto& test) {
    const bool first = test(probe_directions[0]);
    return first == test(probe_directions[1]) ? first : test(probe_directions[2]);
}

struct CuttingPlane {
    Vec3 normal;
    Vec3 point;

    double height_of(const Vec3& position) const { return glm::dot(position - point, normal); }
    Range heights_of(std::span<const Vec3> positions) const {
        Range heights;
        for (const Vec3& position : positions) heights.add(height_of(position));
        return heights;
    }
};

/// A triangle that passes through a fragment's plane.
struct Cutter {
    CuttingPlane plane;
    Vec3 along;    ///< The line in which the planes meet.
    Range extent;  ///< The triangle's extent along that line.
    double margin;
};

/// Where a convex polygon meets a plane, measured `along` the line in which they meet.
Range span_of(std::span<const Vec3> polygon, const CuttingPlane& plane, const Vec3& along, double tolerance) {
    Range span;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3& a = polygon[i];
        const Vec3& b = polygon[(i + 1) % polygon.size()];
        const double from = plane.height_of(a);
        const double to = plane.height_of(b);
        if (std::abs(from) <= tolerance) span.add(glm::dot(a, along));
        if (from * to < 0) span.add(glm::dot(a + (b - a) * (from / (from - to)), along));
    }
    return span;
}

/// Splits a fragment into the part above the plane and the part below.
std::array<Fragment, 2> sides_of_plane(const Fragment& whole, const CuttingPlane& plane, double margin) {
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
    return {std::move(above), std::move(below)};
}

/// Splits a fragment only if the cutter really passes through it.
void split_fragment(std::vector<Fragment>& fragments, std::size_t index, const Cutter& cutter,
                    double tolerance) {
    const Fragment& whole = fragments[index];
    const Range heights = cutter.plane.heights_of(whole);
    if (heights.low >= -cutter.margin || heights.high <= cutter.margin) return;
    const Range span = span_of(whole, cutter.plane, cutter.along, tolerance);
    if (span.low >= cutter.extent.high || span.high <= cutter.extent.low) return;
    auto [above, below] = sides_of_plane(whole, cutter.plane, cutter.margin);
    fragments[index] = std::move(above);
    fragments.push_back(std::move(below));
}

}  // namespace

Bounds box_around(std::span<const Vec3> points) {
    Bounds box;
    for (const Vec3& point : points) box.add(point);
    return box;
}

BoxTree tree_of_triangles(const Facets& facets) {
    std::vector<Bounds> boxes(facets.triangles.size());
    for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = box_around(facets.corners(i));
    return BoxTree(boxes);
}

std::optional<std::array<Fragment, 2>> halves_if_crowded(const Fragment& fragment,
                                                         std::span<const Bounds> boxes, std::size_t max_boxes,
                                                         double tolerance) {
    if (boxes.size() <= max_boxes) return std::nullopt;
    const Bounds own = box_around(fragment);
    const Vec3 size = own.high - own.low;
    std::optional<int> longest;
    for (int axis = 0; axis < 3; ++axis) {
        const auto is_short = [&](const Bounds& box) {
            return box.high[axis] - box.low[axis] + 100 * tolerance < size[axis] / 4;
        };
        if ((!longest || size[axis] > size[*longest]) &&
            static_cast<std::size_t>(std::ranges::count_if(boxes, is_short)) > max_boxes)
            longest = axis;
    }
    if (!longest) return std::nullopt;
    // Off the middle, where a regular design is apt to have faces.
    return sides_of_plane(fragment, {Mat3(1)[*longest], own.low + 0.4871 * size}, tolerance);
}

std::vector<Fragment> SolidSurface::cut(const Fragment& whole, const Vec3& normal) const {
    constexpr std::size_t max_at_once = 600;
    std::vector<Fragment> pieces;
    cut(whole, normal, max_at_once, pieces);
    return pieces;
}

void SolidSurface::cut(const Fragment& whole, const Vec3& normal, std::size_t max_cutters,
                       std::vector<Fragment>& pieces) const {
    constexpr std::size_t max_per_half = 64;
    const CuttingPlane own{normal, whole[0]};
    std::vector<Cutter> cutters;
    std::vector<Bounds> boxes;
    tree_.for_each_overlapping(box_around(whole).grown(tolerance_), [&](std::uint32_t other) {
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
        cutters.push_back({{facing, corners[0]}, along, span_of(corners, own, along, tolerance_), margin});
        boxes.push_back(box_around(corners));
    });
    if (const auto halves = halves_if_crowded(whole, boxes, max_cutters, tolerance_)) {
        for (const Fragment& half : *halves) cut(half, normal, max_per_half, pieces);
        return;
    }
    const std::size_t first = pieces.size();
    pieces.push_back(whole);
    for (const Cutter& cutter : cutters) {
        for (std::size_t i = first, known = pieces.size(); i < known; ++i)
            split_fragment(pieces, i, cutter, tolerance_);
    }
}

Containment SolidSurface::classify(const Fragment& fragment, const Vec3& normal) const {
    Vec3 position(0);
    for (const Vec3& corner : fragment) position += corner / static_cast<double>(fragment.size());
    std::optional<Containment> on_surface;
    tree_.for_each_overlapping(Bounds{position, position}.grown(tolerance_), [&](std::uint32_t other) {
        const std::array<Vec3, 3> corners = facets_.corners(other);
        const Vec3 facing = unit_or_zero(facets_.normal_of(other));
        // Either may be the smaller, whose plane is less sure far away.
        const auto lies_in = [&](const CuttingPlane& plane, std::span<const Vec3> points) {
            const Range heights = plane.heights_of(points);
            return heights.low >= -tolerance_ && heights.high <= tolerance_;
        };
        if (std::abs(glm::dot(facing, normal)) < 0.999999 ||
            (!lies_in({facing, corners[0]}, fragment) && !lies_in({normal, position}, corners)))
            return;
        for (int i = 0; i < 3; ++i) {
            const Vec3 inwards = glm::cross(facing, unit_or_zero(corners.at((i + 1) % 3) - corners.at(i)));
            if (glm::dot(position - corners.at(i), inwards) < -tolerance_) return;
        }
        on_surface =
            glm::dot(facing, normal) > 0 ? Containment::coplanar_same : Containment::coplanar_opposite;
    });
    if (on_surface) return *on_surface;
    return contains(position) ? Containment::inside : Containment::outside;
}

bool SolidSurface::contains(const Vec3& position) const {
    return most_rays([&](const Vec3& direction) { return crossings(position, direction).second > 0; });
}

bool SolidSurface::encloses(const Vec3& position) const {
    return most_rays([&](const Vec3& direction) { return crossings(position, direction).first % 2 == 1; });
}

bool SolidSurface::faces_inwards(std::size_t triangle) const {
    const auto [a, b, c] = facets_.corners(triangle);
    return encloses((a + b + c) / 3.0 + unit_or_zero(facets_.normal_of(triangle)) * tolerance_);
}

std::pair<int, int> SolidSurface::crossings(const Vec3& start, const Vec3& direction) const {
    const Vec3 inverse_direction = 1.0 / direction;
    int exits = 0;
    int entries = 0;
    tree_.search(
        [&](const Bounds& box) {
            const Vec3 to_low = (box.low - tolerance_ - start) * inverse_direction;
            const Vec3 to_high = (box.high + tolerance_ - start) * inverse_direction;
            const Vec3 in = glm::min(to_low, to_high);
            const Vec3 out = glm::max(to_low, to_high);
            return std::max({in.x, in.y, in.z, 0.0}) <= std::min({out.x, out.y, out.z});
        },
        [&](std::uint32_t other) {
            const auto [a, b, c] = facets_.corners(other);
            const Vec3 sides =
                direction * Mat3(glm::cross(a - start, b - start), glm::cross(b - start, c - start),
                                 glm::cross(c - start, a - start));
            const double ahead = glm::dot(a - start, facets_.normal_of(other));
            if (ahead > 0 && std::min({sides.x, sides.y, sides.z}) > 0) ++exits;
            if (ahead < 0 && std::max({sides.x, sides.y, sides.z}) < 0) ++entries;
        });
    return {exits + entries, exits - entries};
}

}  // namespace oscar::geometry
