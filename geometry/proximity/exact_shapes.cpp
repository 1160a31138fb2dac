#include <algorithm>

#include "geometry/proximity/proximity_shape.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::geometry {
namespace {

class LonePoint final : public ProximityShape {
public:
    LonePoint() { bounds.add(Vec3(0)); }

    Proximity nearest(const Placement& placement, const Vec3& position, double /*limit*/) const override {
        return {placement.origin - position, glm::distance(placement.origin, position)};
    }
};

class ExactBox final : public ProximityShape {
public:
    explicit ExactBox(const Vec3& size) { bounds = {size / -2.0, size / 2.0}; }

    bool allows(const Placement& placement) const override { return !placement.shear; }

    Proximity nearest(const Placement& placement, const Vec3& position, double /*limit*/) const override {
        const Vec3 half = bounds.high * placement.scales;
        const Vec3 point = placement.unturned(position);
        const Vec3 offset = glm::clamp(point, -half, half) - point;
        if (offset != Vec3(0)) return {placement.axes * offset, glm::length(offset)};
        const Vec3 depth = half - glm::abs(point);
        const int axis = depth.x < std::min(depth.y, depth.z) ? 0 : (depth.y < depth.z ? 1 : 2);
        return {placement.axes[axis] * (point[axis] < 0 ? 1.0 : -1.0), 0};
    }
};

class HalfSpace final : public ProximityShape {
public:
    HalfSpace() { bounds = {Vec3(-1e30), Vec3(1e30)}; }

    Proximity nearest(const Placement& placement, const Vec3& position, double /*limit*/) const override {
        const Mat3 linear = placement.axes * placement.stretch();
        Vec3 up = unit_or_zero(glm::cross(linear[2], linear[0]));
        if (glm::dot(up, linear[1]) < 0) up = -up;
        if (up == Vec3(0)) return {};
        const double height = glm::dot(position - placement.origin, up);
        return height > 0 ? Proximity{up * -height, height} : Proximity{-up, 0};
    }
};

/// Two numbers that are worked on at once, as every processor can.
using TwoLanes = double __attribute__((vector_size(16)));

TwoLanes root_of(TwoLanes squares) {
    return TwoLanes{std::sqrt(squares[0]), std::sqrt(squares[1])};
}

struct TwoVectors {
    TwoVectors(const Vec3& a, const Vec3& b) : x{a.x, b.x}, y{a.y, b.y}, z{a.z, b.z} {}
    TwoVectors(TwoLanes xs, TwoLanes ys, TwoLanes zs) : x(xs), y(ys), z(zs) {}

    TwoVectors operator-(const TwoVectors& other) const { return {x - other.x, y - other.y, z - other.z}; }
    TwoVectors operator*(TwoLanes factor) const { return {x * factor, y * factor, z * factor}; }
    TwoLanes dot(const TwoVectors& other) const { return x * other.x + y * other.y + z * other.z; }
    Vec3 operator[](int lane) const { return {x[lane], y[lane], z[lane]}; }

    TwoLanes x;
    TwoLanes y;
    TwoLanes z;
};

/// A profile of (radius, y), turned about y. The nearest point lies in the half plane through the position.
class TurnedShape final : public ProximityShape {
public:
    /// The shape also has all that is within `rounding` of the profile, as a torus does of a single point.
    TurnedShape(const Profile& profile, bool is_solid, double rounding = 0)
        : is_solid_(is_solid), rounding_(rounding) {
        const std::vector<Vec2>& points = profile.points;
        for (std::size_t i = 0; i < points.size(); ++i) {
            if (i > 0 || profile.is_loop) add_edge(points[(i > 0 ? i : points.size()) - 1], points[i]);
            const Vec2& point = points[i];
            bounds.add(Bounds{{-point.x, point.y, -point.x}, {point.x, point.y, point.x}}.grown(rounding));
        }
        if (is_solid && !profile.is_loop) {
            add_edge({0, points.front().y}, points.front());
            add_edge(points.back(), {0, points.back().y});
        }
        if (edges_.empty()) edges_.push_back({points.front(), Vec2(0), points.front().y});
    }

    bool allows(const Placement& placement) const override {
        const Vec3& scales = placement.scales;
        return !placement.shear && are_same_scale(scales.x, scales.z) &&
               (rounding_ == 0 || are_same_scale(scales.x, scales.y));
    }

    Proximity nearest(const Placement& placement, const Vec3& position, double /*limit*/) const override {
        std::array<Proximity, 2> found;
        nearest_of_two(placement, placement, position, found.data());
        return found[0];
    }

    void nearest_of_each(std::span<const Placement* const> placements, const Vec3& position, double limit,
                         Proximity* found) const override {
        for (std::size_t i = 0; i + 1 < placements.size(); i += 2)
            nearest_of_two(*placements[i], *placements[i + 1], position, found + i);
        if (placements.size() % 2 == 1)
            found[placements.size() - 1] = nearest(*placements.back(), position, limit);
    }

private:
    struct Edge {
        Vec2 from;
        Vec2 along;
        double to_height;  ///< Exactly that at which the next edge starts.
    };
    /// A point or a vector in the plane of the profile, for each lane.
    struct Flat {
        TwoLanes radius;
        TwoLanes height;

        TwoLanes dot(const Flat& other) const { return radius * other.radius + height * other.height; }
    };

    void add_edge(const Vec2& from, const Vec2& to) {
        const bool is_inner_axis = is_solid_ && from.x == 0 && to.x == 0;
        if (from != to && !is_inner_axis) edges_.push_back({from, to - from, to.y});
    }

    /// A flock asks this for each pair of neighbours, so what is rare is left to `mend`.
    [[gnu::always_inline]] void nearest_of_two(const Placement& a, const Placement& b, const Vec3& position,
                                               Proximity* found) const {
        const TwoVectors axis(a.axes[1], b.axes[1]);
        const TwoVectors relative = TwoVectors(position, position) - TwoVectors(a.origin, b.origin);
        const TwoLanes height = relative.dot(axis);
        const TwoVectors radial = relative - axis * height;
        const Flat point{root_of(radial.dot(radial)), height};
        const Flat scales{TwoLanes{a.scales.x, b.scales.x}, TwoLanes{a.scales.y, b.scales.y}};
        const Flat way = way_to_profile(point, scales);
        const TwoLanes length = root_of(way.dot(way));
        const TwoLanes distance = length - rounding_ * scales.radius;
        const TwoLanes share = rounding_ > 0 ? distance / length : TwoLanes{1, 1};
        const TwoVectors offset = radial * (way.radius * share / point.radius) - axis * (-way.height * share);
        found[0] = {offset[0], distance[0]};
        found[1] = {offset[1], distance[1]};
        // Only near the shape or its axis can the position be inside, or `radial` be mere rounding.
        const auto is_near = point.radius <= bounds.high.x * scales.radius + 1e-9 * length;
        if ((is_near[0] | is_near[1]) == 0) return;
        for (const int lane : {0, 1}) {
            mend(lane == 0 ? a : b, {point.radius[lane], height[lane]}, {way.radius[lane], way.height[lane]},
                 radial[lane], found[lane]);
        }
    }

    [[gnu::always_inline]] Flat way_to_profile(const Flat& point, const Flat& scales) const {
        constexpr TwoLanes zero{0, 0};
        constexpr TwoLanes one{1, 1};
        Flat best{};
        TwoLanes least{infinity, infinity};
        for (const Edge& edge : edges_) {
            const Flat back{point.radius - edge.from.x * scales.radius,
                            point.height - edge.from.y * scales.height};
            const Flat along{edge.along.x * scales.radius, edge.along.y * scales.height};
            TwoLanes fraction = back.dot(along) / along.dot(along);
            fraction = fraction > zero ? fraction : zero;  // also for the NaN of an edge with no length
            fraction = fraction < one ? fraction : one;
            const Flat way{along.radius * fraction - back.radius, along.height * fraction - back.height};
            const TwoLanes square = way.dot(way);
            best = {square < least ? way.radius : best.radius, square < least ? way.height : best.height};
            least = square < least ? square : least;
        }
        return best;
    }

    void mend(const Placement& placement, const Vec2& point, const Vec2& way, const Vec3& radial,
              Proximity& found) const {
        const bool is_on_axis = point.x <= 1e-9 * std::abs(point.y);
        const bool is_inside = is_solid_ && contains(point / Vec2(placement.scales));
        if (!is_on_axis && !is_inside && found.distance > 0) return;
        const Vec3 direction = unit_or_zero((is_on_axis ? placement.axes[0] : radial / point.x) * way.x +
                                            placement.axes[1] * way.y);
        if (is_inside) {
            found = {-direction, 0};
        } else {
            found = found.distance > 0 ? Proximity{direction * found.distance, found.distance}
                                       : Proximity{direction, 0};
        }
    }

    /// Counts the edges that a ray meets on its way out from the axis.
    bool contains(const Vec2& point) const {
        if (!(point.y > bounds.low.y && point.y < bounds.high.y)) return false;
        return std::ranges::count_if(
                   edges_,
                   [&](const Edge& edge) {
                       return (edge.from.y > point.y) != (edge.to_height > point.y) &&
                              edge.from.x + edge.along.x * (point.y - edge.from.y) / edge.along.y > point.x;
                   }) %
                   2 ==
               1;
    }

    std::vector<Edge> edges_;
    bool is_solid_;
    double rounding_;
};

ProximityShapePtr rounded_profile(std::vector<Vec2> core, double radius) {
    return std::make_shared<TurnedShape>(Profile{std::move(core)}, false, radius);
}

ProximityShapePtr exact_cylinder(const CylinderSource& cylinder) {
    const auto [outer, top, inner] = std::array{cylinder.radius, cylinder.height / 2, cylinder.hole_radius};
    return std::make_shared<TurnedShape>(
        Profile{{{outer, -top}, {outer, top}, {inner, top}, {inner, -top}}, true}, outer > 0);
}

ProximityShapePtr exact_revolution(const RevolutionSource& shape) {
    constexpr std::size_t max_edges = 300;  // beyond which a tree of triangles is quicker
    if (shape.sweep_degrees != 360) return nullptr;
    const auto* torus = std::get_if<TorusProfile>(&shape.profile);
    if (torus != nullptr && torus->arc.high - torus->arc.low >= 360)
        return rounded_profile({{torus->radius, 0}}, torus->tube_radius);
    const Profile profile = shape.tessellated(shape.segments);
    const std::vector<Vec2>& points = profile.points;
    if (points.size() < 2 || points.size() > max_edges) return nullptr;
    const bool is_closed = profile.is_loop || (points.front().x < 1e-12 && points.back().x < 1e-12);
    // A flat profile is a sheet, which gets no caps.
    const bool is_flat =
        std::ranges::all_of(points, [&](const Vec2& point) { return point.y == points[0].y; });
    return std::make_shared<TurnedShape>(profile, !is_flat && (shape.is_capped || is_closed));
}

}  // namespace

ProximityShapePtr exact_shape(const Recipe& recipe) {
    if (!recipe.operations.empty()) return nullptr;
    if (const auto* box = recipe.shape_as<BoxSource>()) return std::make_shared<ExactBox>(box->size);
    if (const auto* sphere = recipe.shape_as<SphereSource>())
        return rounded_profile({{0, 0}}, sphere->radius);
    if (const auto* capsule = recipe.shape_as<CapsuleSource>())
        return rounded_profile({{0, -capsule->height / 2}, {0, capsule->height / 2}}, capsule->radius);
    if (const auto* cylinder = recipe.shape_as<CylinderSource>()) return exact_cylinder(*cylinder);
    const auto* revolution = recipe.shape_as<RevolutionSource>();
    return revolution != nullptr ? exact_revolution(*revolution) : nullptr;
}

const ProximityShape& lone_point() {
    static const LonePoint only;
    return only;
}

ProximityShapePtr half_space() {
    return std::make_shared<HalfSpace>();
}

}  // namespace oscar::geometry
