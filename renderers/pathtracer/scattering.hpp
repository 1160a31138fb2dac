#pragma once

// Samples the directions in which diffuse and rough specular surfaces scatter light.

#include <numbers>

#include "renderers/tracing/reflectance.hpp"

namespace oscar {

inline constexpr float pi_float = std::numbers::pi_v<float>;

/// The columns are two tangents and then `axis`. After Duff and others (2017).
inline glm::mat3 axes_about(const Vec3f& axis) {
    const float sign = std::copysign(1.0F, axis.z);
    const float a = -1 / (sign + axis.z);
    const float b = axis.x * axis.y * a;
    return {Vec3f(1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x),
            Vec3f(b, sign + axis.y * axis.y * a, -axis.y), axis};
}

/// `turn` is the angle about the z axis, as a fraction of a full turn.
inline Vec3f at_height(float z, float radius, float turn) {
    return {radius * std::cos(2 * pi_float * turn), radius * std::sin(2 * pi_float * turn), z};
}

inline Vec3f matte_direction(const Vec3f& normal, const Vec2f& chance) {
    return axes_about(normal) * at_height(std::sqrt(1 - chance.x), std::sqrt(chance.x), chance.y);
}

/// The GGX microfacet distribution, for one view direction. Rays that would reflect into the surface are
/// folded back out of it, so no energy is lost at any roughness.
class Microfacets {
public:
    Microfacets(const Vec3f& normal, const Vec3f& to_eye, float width)
        : normal_(normal), to_eye_(to_eye), width_(width) {}

    /// Samples a visible microfacet's normal, by the spherical caps of Dupuy and Benyoub (2023).
    Vec3f pick(const Vec2f& chance) const {
        const glm::mat3 axes = axes_about(normal_);
        const Vec3f stretch(width_, width_, 1);
        const Vec3f eye = glm::normalize(to_eye_ * axes * stretch);
        const float z = (1 - chance.x) * (1 + eye.z) - eye.z;
        return axes *
               glm::normalize((at_height(z, std::sqrt(std::max(1 - z * z, 0.0F)), chance.y) + eye) * stretch);
    }
    Vec3f mirror_in(const Vec3f& facet) const {
        const Vec3f away = glm::reflect(-to_eye_, facet);
        return glm::dot(away, normal_) < 0 ? glm::reflect(away, normal_) : away;
    }
    /// The density, per steradian, of `reflect_about(sample_visible_normal(...))`.
    float density(const Vec3f& direction) const {
        const float cosine = glm::dot(to_eye_, normal_);
        const float squared = width_ * width_;
        const auto of = [&](const Vec3f& away) {
            const float halfway = glm::dot(normal_, glm::normalize(away + to_eye_));
            return halfway > 0 ? facet_density(halfway, width_) : 0;
        };
        return (of(direction) + of(glm::reflect(direction, normal_))) /
               (2 * pi_float * (cosine + std::sqrt(squared + (1 - squared) * cosine * cosine)));
    }

private:
    Vec3f normal_;
    Vec3f to_eye_;
    float width_;
};

}  // namespace oscar
