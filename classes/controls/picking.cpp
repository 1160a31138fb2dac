#include "classes/controls/picking.hpp"

#include <algorithm>
#include <map>

#include "classes/cast/inheritance.hpp"
#include "classes/scene/scene.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::classes {
namespace {

double intersect_triangle(const SightLine& ray, const Vec3& corner, const Vec3& first, const Vec3& second) {
    const Vec3 across = glm::cross(ray.direction, second);
    const double scale = 1 / glm::dot(first, across);
    const Vec3 offset = ray.origin - corner;
    const Vec3 other = glm::cross(offset, first);
    const double u = glm::dot(offset, across) * scale;
    const double v = glm::dot(ray.direction, other) * scale;
    return u >= 0 && v >= 0 && u + v <= 1 ? glm::dot(second, other) * scale : infinity;
}

double intersect_sphere(const SightLine& ray, const Vec3& centre, double radius) {
    const double square = glm::dot(ray.direction, ray.direction);
    const double middle = glm::dot(centre - ray.origin, ray.direction) / square;
    const Vec3 miss = ray.origin + middle * ray.direction - centre;
    const double depth = radius * radius - glm::dot(miss, miss);
    return depth >= 0 ? middle - std::sqrt(depth / square) : infinity;
}

bool misses(const SightLine& ray, const Vec3& centre, double radius) {
    return intersect_sphere(ray, centre, radius) == infinity;
}

/// The bounds of the meshes that one pick has met, since many actors may share one.
using KnownBounds = std::map<GeometryPtr, Bounds>;

/// The ray parameter of the nearest hit, or infinity. Brute force will do: a million triangles take some 20
/// ms.
double intersect_instance(const SightLine& in_world, const Instance& instance, geometry::GeometryStore& store,
                          KnownBounds& known) {
    const Mat4 to_local = glm::inverse(instance.transform);
    SightLine ray{transform_point(to_local, in_world.origin), Mat3(to_local) * in_world.direction};
    double nearest = infinity;
    const auto keep_nearest = [&](double distance) {
        nearest = distance > 0 && distance < nearest ? distance : nearest;
    };
    if (instance.is_ground) {
        keep_nearest(-ray.origin.y / ray.direction.y);
        return nearest;
    }
    const GeometryPtr geometry = store.build(instance.geometry);
    if (geometry->get_if<TriangleMesh>() != nullptr) {
        const auto [entry, is_new] = known.try_emplace(geometry);
        if (is_new) entry->second = geometry->common().bounds();
        if (misses(ray, entry->second.centre(), 1.001 * entry->second.radius())) return nearest;
    }
    ray.origin -= geometry->common().origin;
    const SharedArray<Vec3f>& points = geometry->common().points;
    if (const auto* mesh = geometry->get_if<TriangleMesh>()) {
        for (const auto& [a, b, c] : mesh->triangles)
            keep_nearest(intersect_triangle(ray, points[a], points[b] - points[a], points[c] - points[a]));
    } else if (const auto* particles = geometry->get_if<ParticleSet>()) {
        for (std::size_t i = 0; i < points.size(); ++i)
            keep_nearest(intersect_sphere(ray, points[i], particles->radius_at(i)));
        for (std::size_t i = 0; i < particles->stick_count(); ++i) {
            const Vec3 end = points[(*particles->bonds)[i][0]];
            const Vec3 stick = Vec3(points[(*particles->bonds)[i][1]]) - end;
            const Vec3 normal = glm::cross(ray.direction, glm::cross(stick, ray.direction));
            keep_nearest(intersect_sphere(
                ray,
                end + stick *
                          std::clamp(glm::dot(ray.origin - end, normal) / glm::dot(stick, normal), 0.0, 1.0),
                particles->stick_radius));
        }
    }
    return nearest;
}

}  // namespace

SightLine SightLine::through(const Camera& view, const Vec2& position) {
    const Vec3 lateral = view.axes() * Vec3(position.x, -position.y, 0) * (2 * view.half_height());
    const Vec3 ahead = view.focal_point - view.position;
    return view.is_orthographic ? SightLine{view.position + lateral - 6.0 * ahead, ahead}
                                : SightLine{view.position, ahead + lateral};
}

std::optional<Vec3> SightLine::meet(const Vec3& point, const Vec3& normal) const {
    const double distance = glm::dot(point - origin, normal) / glm::dot(direction, normal);
    // Near the horizon, one pixel is a world away.
    constexpr double max_distance = 1000;
    return distance > 0 && distance < max_distance ? std::optional(origin + distance * direction)
                                                   : std::nullopt;
}

std::optional<Hit> pick(const Camera& view, const Vec2& position, const Actor* ignored) {
    const Scene* scene = Scene::running();
    if (scene == nullptr) return std::nullopt;
    const CastSnapshot snapshot(scene->director());
    const SightLine ray = SightLine::through(view, position);
    auto& store = scene->director().service<geometry::GeometryStore>();
    KnownBounds known;
    std::optional<Hit> hit;
    double nearest = infinity;
    for (Actor* actor : scene->cast_of<Actor>()) {
        for (const Instance& instance : instances_of(*actor)) {
            const double distance = intersect_instance(ray, instance, store, known);
            if (distance < nearest && std::ranges::count(actor->ancestry(), ignored) == 0)
                hit = {actor, ray.origin + (nearest = distance) * ray.direction};
        }
    }
    return hit;
}

std::vector<Instance> instances_of(const Actor& actor) {
    std::vector<Instance> instances;
    if (actor.is_shown()) actor.add_instances(Scene::running()->draw_context(), instances);
    return instances;
}

}  // namespace oscar::classes
