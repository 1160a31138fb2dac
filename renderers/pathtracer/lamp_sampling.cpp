#include "renderers/pathtracer/lamp_sampling.hpp"

#include "renderers/pathtracer/scattering.hpp"
#include "renderers/tracing/lamp_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// Narrower than this, a lamp is a point: floats could not tell whether a ray meets it.
constexpr float min_spread = 0.002F;

/// The cone that a round lamp subtends at some points.
struct LampCone {
    LampCone(const Lamp& lamp, const Vectors& from) {
        const IncidentLight middle = incident_light(lamp, from);
        const Floats squared = choose(middle.spread < min_spread, 0, middle.spread * middle.spread);
        cap_height = squared / (1 + sqrt(max(1 - squared, 0)));
        ray = {middle.direction, max(middle.distance - lamp.radius, 0),
               middle.strength / (1 - cap_height * 0.5F),  // its rim shines at a slant
               choose(cap_height > 0, 1 / (2 * pi_float * cap_height), 0)};
    }

    LampSample ray;
    Floats cap_height;  ///< 1 minus the cosine of the cone's half-angle.
};

LampSample sample_towards_area(const Lamp& lamp, const Vectors& offset) {
    const Floats squared = offset.dot(offset) + 1e-20F;
    const Floats distance = sqrt(squared);
    const Vectors direction = offset * (1 / distance);
    const Floats cosine = direction.dot(lamp.towards);
    const float area = pi_float * lamp.radius * lamp.radius;
    return {direction, distance, choose(cosine > 0, cosine / squared, 0),
            area > 0 ? squared / (cosine * area) : 0};
}

}  // namespace

LampSample sample_lamp(const Lamp& lamp, const Vectors& from, const SquarePoints& random) {
    if (lamp.kind == LightKind::area)
        return sample_towards_area(lamp, Vectors(lamp.position) - from +
                                             Vectors(lamp.half_edges[0]) * (2 * random.x - 1) +
                                             Vectors(lamp.half_edges[1]) * (2 * random.y - 1));
    LampCone cone(lamp, from);
    const Floats drop = random.x * cone.cap_height;
    cone.ray.direction = OrthonormalBasis(cone.ray.direction)
                             .from_local(from_cylindrical(1 - drop, sqrt(drop * (2 - drop)), random.y));
    return cone.ray;
}

LampSample evaluate_lamp(const Lamp& lamp, const Vectors& from, const Vectors& direction) {
    if (lamp.kind != LightKind::area) {
        LampCone cone(lamp, from);
        const Vectors miss = direction - cone.ray.direction;
        cone.ray.strength = choose(miss.dot(miss) < 2 * cone.cap_height, cone.ray.strength, 0);
        return cone.ray;
    }
    const Vectors to_middle = Vectors(lamp.position) - from;
    const Floats distance = to_middle.dot(lamp.towards) / direction.dot(lamp.towards);
    const Vectors within = direction * distance - to_middle;
    LaneMask is_met = distance > 0;
    for (const Vec3f& half : lamp.half_edges) is_met = is_met && abs(within.dot(half)) < glm::dot(half, half);
    LampSample ray = sample_towards_area(lamp, direction * distance);
    ray.strength = choose(is_met, ray.strength, 0);
    return ray;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
