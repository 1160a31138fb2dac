#include "liaisons/physics/ode/round_solid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::liaisons {
namespace {

/// The outline is searched by halves, and the section from end to end.
constexpr int outline_segments = 8192;
constexpr int section_segments = 512;

std::optional<geometry::RevolutionSource> revolution_of(const Recipe& recipe) {
    if (!recipe.operations.empty()) return std::nullopt;
    if (const auto* shape = recipe.shape_as<geometry::RevolutionSource>())
        return std::abs(shape->sweep_degrees) >= 360 ? std::optional(*shape) : std::nullopt;
    if (const auto* capsule = recipe.shape_as<geometry::CapsuleSource>())
        return std::make_optional<geometry::RevolutionSource>(
            geometry::CapsuleProfile{capsule->radius, capsule->height});
    const auto* tube = recipe.shape_as<geometry::CylinderSource>();
    if (tube == nullptr) return std::nullopt;
    const double y = tube->height / 2;
    return geometry::RevolutionSource{geometry::Profile{
        {{tube->radius, -y}, {tube->radius, y}, {tube->hole_radius, y}, {tube->hole_radius, -y}}, true}};
}

/// The point of a segment that is nearest to `point`, as a fraction that may lie beyond its ends.
double fraction_along(const Vec2& from, const Vec2& to, const Vec2& point) {
    return glm::dot(point - from, to - from) / glm::dot(to - from, to - from);
}

/// The points of a loop that are nearer to `point` than their neighbours are. The axis is no surface.
std::vector<Vec2> nearest_points(const std::vector<Vec2>& loop, const Vec2& point) {
    std::vector<Vec2> found;
    double before = fraction_along(loop[loop.size() - 2], loop.back(), point);
    for (std::size_t i = 0; i < loop.size(); ++i) {
        const Vec2& from = loop[i > 0 ? i - 1 : loop.size() - 1];
        const Vec2& to = loop[i];
        const bool is_axis = from.x == 0 && to.x == 0;
        const double fraction = is_axis ? 0 : fraction_along(from, to, point);
        if (fraction > 0 && fraction < 1) found.push_back(glm::mix(from, to, fraction));
        if (fraction <= 0 && before >= 1) found.push_back(from);
        before = is_axis ? 1 : fraction;
    }
    return found;
}

bool encloses(const std::vector<Vec2>& loop, const Vec2& point) {
    bool is_inside = false;
    Vec2 from = loop.back();
    for (const Vec2& to : loop) {
        if ((from.y > point.y) != (to.y > point.y) &&
            std::lerp(from.x, to.x, (point.y - from.y) / (to.y - from.y)) > point.x)
            is_inside = !is_inside;
        from = to;
    }
    return is_inside;
}

/// The direction away from the axis, turned about it by some sixths of a turn.
Vec3 outwards(const Vec3& vector, int sixths) {
    const double angle = std::atan2(vector.z, vector.x) + sixths * std::numbers::pi / 3;
    return {std::cos(angle), 0, std::sin(angle)};
}

Vec3 revolved_point(const Vec2& point, const Vec3& outward) {
    return point.x * outward + Vec3(0, point.y, 0);
}

}  // namespace

std::optional<RoundSolid> RoundSolid::of(const Recipe& recipe, const Vec3& scale, const Vec3& origin) {
    const std::optional<geometry::RevolutionSource> shape = revolution_of(recipe);
    if (!shape) return std::nullopt;
    const auto profile_with = [&](int segments) {
        geometry::Profile profile = shape->tessellated(segments);
        for (Vec2& point : profile.points) point = {std::abs(point.x * scale.x), point.y * scale.y};
        return profile;
    };
    RoundSolid solid;
    solid.squash_ = std::abs(scale.z / scale.x);
    solid.origin_ = origin;
    solid.wrap(profile_with(outline_segments).points);
    if (!shape->is_capped) return solid;
    auto [loop, is_loop] = profile_with(section_segments);
    if (!is_loop) loop.insert(loop.end(), {{0, loop.back().y}, {0, loop.front().y}});
    loop.erase(std::unique(loop.begin(), loop.end()), loop.end());
    if (loop.front() == loop.back()) loop.pop_back();
    if (loop.size() >= 3) solid.section_ = std::move(loop);
    return solid;
}

/// Half of Andrew's monotone chain.
void RoundSolid::wrap(std::vector<Vec2> profile) {
    std::ranges::sort(profile, {}, [](const Vec2& point) { return std::pair(point.y, -point.x); });
    for (const Vec2& point : profile) {
        if (!outline_.empty() && outline_.back().y == point.y) continue;
        while (outline_.size() >= 2) {
            const Vec2 last = outline_.back() - outline_[outline_.size() - 2];
            const Vec2 next = point - outline_.back();
            if (last.x * next.y > last.y * next.x) break;
            outline_.pop_back();
        }
        outline_.push_back(point);
    }
    const double long_enough = 0.05 * (outline_.back().y - outline_.front().y);
    for (const Vec2& point : outline_) radius_ = std::max(radius_, point.x);
    for (std::size_t i = 0; i < outline_.size(); ++i) {
        const auto is_straight_to = [&](std::size_t other) {
            return other < outline_.size() ? glm::distance(outline_[i], outline_[other]) > long_enough
                                           : outline_[i].x > 1e-9 * radius_;
        };
        if (is_straight_to(i - 1) || is_straight_to(i + 1)) rims_.push_back(outline_[i]);
    }
}

std::vector<Vec3> RoundSolid::points_towards(const Vec3& direction) const {
    const Vec3 stretch(1, 1, squash_);
    const Vec3 along = direction * stretch;
    const Vec2 flat(std::hypot(along.x, along.z), along.y);
    const Vec2& furthest =
        *std::partition_point(outline_.begin(), outline_.end() - 1,
                              [&](const Vec2& point) { return glm::dot((&point)[1] - point, flat) > 0; });
    std::vector<Vec3> points;
    // It stands on a whole circle only while its axis is nearly square to the plane.
    for (int sixths = 0; sixths < (flat.x < 0.1 * std::abs(flat.y) ? 6 : 1); ++sixths) {
        const Vec3 outward = outwards(along, sixths);
        // Near a smooth pole, it rests on one point.
        const bool has_furthest = sixths == 0 || furthest.x > 0.25 * radius_;
        if (has_furthest) points.push_back(stretch * revolved_point(furthest, outward) - origin_);
        for (const Vec2& rim : rims_) {
            if (!has_furthest || rim != furthest)
                points.push_back(stretch * revolved_point(rim, outward) - origin_);
        }
    }
    return points;
}

void RoundSolid::add_sphere_contacts(const Vec3& centre, double radius,
                                     std::vector<ContactPoint>& points) const {
    const Vec3 from_axis = centre + origin_;
    const Vec2 flat(std::hypot(from_axis.x, from_axis.z), from_axis.y);
    std::vector<Vec2> nearest = nearest_points(section_, flat);
    const double side = encloses(section_, flat) ? -1 : 1;
    if (side < 0 && !nearest.empty())
        nearest = {std::ranges::min(nearest, {}, [&](const Vec2& one) { return glm::distance(one, flat); })};
    for (const Vec2& point : nearest) {
        // In a funnel or a hole, a sphere rests on a whole circle.
        const bool may_be_seated = side > 0 && point.x > 2 * flat.x + 1e-3 * radius;
        for (int sixths = 0; sixths < (may_be_seated ? 6 : 1); sixths += 2) {
            const Vec3 position = revolved_point(point, outwards(from_axis, sixths));
            const double distance = glm::distance(position, from_axis);
            if (distance > 0 && side * distance <= radius)
                points.push_back(
                    {position - origin_, side * (from_axis - position) / distance, radius - side * distance});
        }
    }
}

}  // namespace oscar::liaisons
