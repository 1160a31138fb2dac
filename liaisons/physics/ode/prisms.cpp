#include "liaisons/physics/ode/prisms.hpp"

#include <algorithm>
#include <cmath>

#include "liaisons/physics/ode/ode_overlap.hpp"

namespace oscar::liaisons {
namespace {

/// In radians. Up to this, a tilted circle is as wide as a level one to well within the slop.
constexpr double max_tilt = 0.01;

/// A circle or a rectangle in x and z, drawn out along y.
struct Prism {
    Vec3 centre;
    Mat3 axes;
    Vec3 half;
    bool is_round;

    Vec3 local(const Vec3& point) const { return (point - centre) * axes; }
    /// The same box, with its next axis as y.
    Prism turned() const {
        return {centre, Mat3(axes[1], axes[2], axes[0]), {half.y, half.z, half.x}, false};
    }
};

Prism prism_of(const Collider& collider) {
    const Pose pose = collider.pose();
    return {pose.position, glm::mat3_cast(pose.rotation), collider.shape.bounds().high,
            collider.shape.kind == CollisionShape::Kind::cylinder};
}

std::optional<std::pair<Prism, Prism>> parallel_prisms(const Collider& first, const Collider& second) {
    if (!is_prism(first.shape) || !is_prism(second.shape)) return std::nullopt;
    Prism a = prism_of(first);
    Prism b = prism_of(second);
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            if (std::abs(glm::dot(a.axes[1], b.axes[1])) > 1 - max_tilt * max_tilt / 2)
                return std::pair(a, b);
            if (b.is_round) break;
            b = b.turned();
        }
        if (a.is_round) break;
        a = a.turned();
    }
    return std::nullopt;
}

/// The way out of a prism's side at a point, and how far out that point is. Both are in its coordinates.
std::pair<Vec3, double> beside(const Prism& prism, const Vec3& point) {
    const Vec3 flat(point.x, 0, point.z);
    const Vec3 beyond = prism.is_round ? flat : flat - glm::clamp(flat, -prism.half, prism.half);
    if (const double distance = glm::length(beyond); distance > 0)
        return {beyond / distance, distance - (prism.is_round ? prism.half.x : 0)};
    const Vec3 outside = glm::abs(flat) - prism.half;
    const int axis = outside.x > outside.z ? 0 : 2;
    return {Mat3(std::copysign(1.0, flat[axis]))[axis], outside[axis]};
}

/// How far one box lies beyond the sides of another.
double gap_at_sides(const Prism& box, const Prism& other) {
    const auto gap_along = [&](int axis) {
        return std::abs(box.local(other.centre)[axis]) - box.half[axis] -
               glm::dot(glm::abs(box.axes[axis] * other.axes), other.half);
    };
    return std::max(gap_along(0), gap_along(2));
}

}  // namespace

bool is_prism(const CollisionShape& shape) {
    return shape.kind == CollisionShape::Kind::cylinder || shape.kind == CollisionShape::Kind::box;
}

std::optional<double> gap_between_prisms(const Collider& first, const Collider& second) {
    const auto prisms = parallel_prisms(first, second);
    if (!prisms) return std::nullopt;
    const auto& [a, b] = prisms->first.is_round ? *prisms : std::pair(prisms->second, prisms->first);
    const Vec3 centre = b.local(a.centre);
    return std::max(
        std::abs(centre.y) - a.half.y - b.half.y,
        a.is_round ? beside(b, centre).second - a.half.x : std::max(gap_at_sides(a, b), gap_at_sides(b, a)));
}

std::optional<std::vector<ContactPoint>> side_contacts(const Collider& cylinder, const Collider& other) {
    const auto prisms = parallel_prisms(cylinder, other);
    if (!prisms) return std::nullopt;
    const auto& [round, prism] = *prisms;
    const double radius = round.half.x;
    const Vec3 centre = prism.local(round.centre);
    const Vec3 axis = round.axes[1] * prism.axes;
    const double low = std::max(centre.y - round.half.y, -prism.half.y);
    const double high = std::min(centre.y + round.half.y, prism.half.y);
    const double tilt = std::hypot(axis.x, axis.z);
    // Long rods that are askew cross between their ends, and a tilted rim may dip into a cap.
    if (tilt * (high - low) > max_tilt * radius || high - low <= tilt * radius) return std::nullopt;
    std::vector<ContactPoint> points;
    for (const double y : {low, high}) {
        const Vec3 on_axis = centre + axis * ((y - centre.y) / axis.y);
        const auto [normal, distance] = beside(prism, on_axis);
        const double depth = radius - distance;
        if (depth > round.half.y + prism.half.y - std::abs(centre.y)) return std::nullopt;
        if (depth >= -touch_margin(cylinder, other))
            points.push_back(
                {prism.centre + prism.axes * (on_axis - radius * normal), prism.axes * normal, depth});
    }
    if (std::ranges::all_of(points, [](const ContactPoint& point) { return point.depth < 0; }))
        points.clear();
    for (ContactPoint& point : points) point.depth = std::max(point.depth, 0.0);
    return points;
}

}  // namespace oscar::liaisons
