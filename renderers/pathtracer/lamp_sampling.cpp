#include "renderers/pathtracer/lamp_sampling.hpp"

#include "renderers/pathtracer/scattering.hpp"
#include "renderers/tracing/lamp_light.hpp"

namespace oscar {

namespace {

/// Narrower than this, a lamp is a point: floats could not tell whether a ray meets it.
constexpr float least_spread = 0.002F;

/// The cone that a round lamp subtends at a point.
struct Disc {
    Disc(const Lamp& lamp, const Vec3f& from) : ray{lamp.towards, far_away, 1} {
        float sine = lamp.radius;
        if (lamp.kind != LightKind::distant) {
            const float distance = glm::distance(lamp.position, from) + 1e-10F;
            const float outside = std::max(distance, lamp.radius);
            ray = {(lamp.position - from) / distance, outside - lamp.radius, 1 / (outside * outside)};
            if (lamp.kind == LightKind::spot)
                ray.strength *= within_cone(lamp, glm::dot(ray.direction, lamp.towards));
            sine = lamp.radius / outside;
        }
        if (sine < least_spread) return;
        depth = sine * sine / (1 + std::sqrt(std::max(1 - sine * sine, 0.0F)));
        ray.density = 1 / (2 * pi_float * depth);
        ray.strength /= 1 - depth / 2;  // its rim shines at a slant
    }

    LampRay ray;
    float depth = 0;  ///< 1 minus the cosine of the cone's half-angle.
};

LampRay to_area(const Lamp& lamp, const Vec3f& offset) {
    const float squared = glm::dot(offset, offset) + 1e-20F;
    const Vec3f direction = offset / std::sqrt(squared);
    const float cosine = glm::dot(direction, lamp.towards);
    if (!(cosine > 0)) return {};
    const float area = pi_float * lamp.radius * lamp.radius;
    return {direction, std::sqrt(squared), cosine / squared, area > 0 ? squared / (cosine * area) : 0};
}

}  // namespace

LampRay pick_ray(const Lamp& lamp, const Vec3f& from, const Vec2f& chance) {
    if (lamp.kind == LightKind::area)
        return to_area(lamp, lamp.position - from + lamp.half_sides[0] * (2 * chance.x - 1) +
                                 lamp.half_sides[1] * (2 * chance.y - 1));
    Disc disc(lamp, from);
    if (const float drop = chance.x * disc.depth; drop > 0)
        disc.ray.direction =
            axes_about(disc.ray.direction) * at_height(1 - drop, std::sqrt(drop * (2 - drop)), chance.y);
    return disc.ray;
}

LampRay ray_along(const Lamp& lamp, const Vec3f& from, const Vec3f& direction) {
    if (lamp.kind != LightKind::area) {
        const Disc disc(lamp, from);
        const Vec3f miss = direction - disc.ray.direction;
        return glm::dot(miss, miss) < 2 * disc.depth ? disc.ray : LampRay();
    }
    const float distance = glm::dot(lamp.position - from, lamp.towards) / glm::dot(direction, lamp.towards);
    const Vec3f within = from + direction * distance - lamp.position;
    const auto is_inside = [&](const Vec3f& half) {
        return std::abs(glm::dot(within, half)) < glm::dot(half, half);
    };
    return distance > 0 && std::ranges::all_of(lamp.half_sides, is_inside)
               ? to_area(lamp, direction * distance)
               : LampRay();
}

}  // namespace oscar
