#include "renderers/pathtracer/lamp_sampling.hpp"

#include "renderers/pathtracer/scattering.hpp"
#include "renderers/tracing/lamp_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// Narrower than this, a lamp is a point: floats could not tell whether a ray meets it.
constexpr float min_spread = 0.002F;

/// The cone that a round lamp subtends at a point.
struct LampCone {
    LampCone(const Lamp& lamp, const Vec3f& from) : ray{lamp.towards, far_away, 1} {
        float sine = lamp.radius;
        if (lamp.kind != LightKind::distant) {
            const float distance = glm::distance(lamp.position, from) + 1e-10F;
            const float outside = std::max(distance, lamp.radius);
            ray = {(lamp.position - from) / distance, outside - lamp.radius, 1 / (outside * outside)};
            if (lamp.kind == LightKind::spot)
                ray.strength *= spot_falloff(lamp, glm::dot(ray.direction, lamp.towards));
            sine = lamp.radius / outside;
        }
        if (sine < min_spread) return;
        cap_height = sine * sine / (1 + std::sqrt(std::max(1 - sine * sine, 0.0F)));
        ray.pdf = 1 / (2 * pi_float * cap_height);
        ray.strength /= 1 - cap_height / 2;  // its rim shines at a slant
    }

    LampSample ray;
    float cap_height = 0;  ///< 1 minus the cosine of the cone's half-angle.
};

LampSample sample_towards_area(const Lamp& lamp, const Vec3f& offset) {
    const float squared = glm::dot(offset, offset) + 1e-20F;
    const Vec3f direction = offset / std::sqrt(squared);
    const float cosine = glm::dot(direction, lamp.towards);
    if (!(cosine > 0)) return {};
    const float area = pi_float * lamp.radius * lamp.radius;
    return {direction, std::sqrt(squared), cosine / squared, area > 0 ? squared / (cosine * area) : 0};
}

}  // namespace

LampSample sample_lamp(const Lamp& lamp, const Vec3f& from, const Vec2f& random) {
    if (lamp.kind == LightKind::area)
        return sample_towards_area(lamp, lamp.position - from + lamp.half_edges[0] * (2 * random.x - 1) +
                                             lamp.half_edges[1] * (2 * random.y - 1));
    LampCone cone(lamp, from);
    if (const float drop = random.x * cone.cap_height; drop > 0)
        cone.ray.direction = orthonormal_basis(cone.ray.direction) *
                             from_cylindrical(1 - drop, std::sqrt(drop * (2 - drop)), random.y);
    return cone.ray;
}

LampSample evaluate_lamp(const Lamp& lamp, const Vec3f& from, const Vec3f& direction) {
    if (lamp.kind != LightKind::area) {
        const LampCone cone(lamp, from);
        const Vec3f miss = direction - cone.ray.direction;
        return glm::dot(miss, miss) < 2 * cone.cap_height ? cone.ray : LampSample();
    }
    const float distance = glm::dot(lamp.position - from, lamp.towards) / glm::dot(direction, lamp.towards);
    const Vec3f within = from + direction * distance - lamp.position;
    const auto is_inside = [&](const Vec3f& half) {
        return std::abs(glm::dot(within, half)) < glm::dot(half, half);
    };
    return distance > 0 && std::ranges::all_of(lamp.half_edges, is_inside)
               ? sample_towards_area(lamp, direction * distance)
               : LampSample();
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
