// Samples the directions in which diffuse and rough specular surfaces scatter light.

#if defined(OSCAR_SCATTERING) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SCATTERING
#undef OSCAR_SCATTERING
#else
#define OSCAR_SCATTERING
#endif

#include <numbers>

#include "renderers/tracing/reflectance.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

inline constexpr float pi_float = std::numbers::pi_v<float>;

/// The columns are two tangents and then `axis`. After Duff and others (2017).
inline glm::mat3 orthonormal_basis(const Vec3f& axis) {
    const float sign = std::copysign(1.0F, axis.z);
    const float a = -1 / (sign + axis.z);
    const float b = axis.x * axis.y * a;
    return {Vec3f(1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x),
            Vec3f(b, sign + axis.y * axis.y * a, -axis.y), axis};
}

/// `turn` is the angle about the z axis, as a fraction of a full turn.
inline Vec3f from_cylindrical(float z, float radius, float turn) {
    return {radius * std::cos(2 * pi_float * turn), radius * std::sin(2 * pi_float * turn), z};
}

inline Vec3f sample_cosine_hemisphere(const Vec3f& normal, const Vec2f& random) {
    return orthonormal_basis(normal) *
           from_cylindrical(std::sqrt(1 - random.x), std::sqrt(random.x), random.y);
}

/// The GGX microfacet distribution, for one view direction. Rays that would reflect into the surface are
/// folded back out of it, so no energy is lost at any roughness.
class Microfacets {
public:
    Microfacets(const Vec3f& normal, const Vec3f& view_direction, float alpha)
        : normal_(normal), view_direction_(view_direction), alpha_(alpha) {}

    /// Samples a visible microfacet's normal, by the spherical caps of Dupuy and Benyoub (2023).
    Vec3f sample_visible_normal(const Vec2f& random) const {
        const glm::mat3 axes = orthonormal_basis(normal_);
        const Vec3f stretch(alpha_, alpha_, 1);
        const Vec3f eye = glm::normalize(view_direction_ * axes * stretch);
        const float z = (1 - random.x) * (1 + eye.z) - eye.z;
        return axes *
               glm::normalize((from_cylindrical(z, std::sqrt(std::max(1 - z * z, 0.0F)), random.y) + eye) *
                              stretch);
    }
    Vec3f reflect_about(const Vec3f& facet) const {
        const Vec3f outgoing = glm::reflect(-view_direction_, facet);
        return glm::dot(outgoing, normal_) < 0 ? glm::reflect(outgoing, normal_) : outgoing;
    }
    /// The density, per steradian, of `reflect_about(sample_visible_normal(...))`.
    float pdf(const Vec3f& direction) const {
        const float cosine = glm::dot(view_direction_, normal_);
        const float squared = alpha_ * alpha_;
        const auto of = [&](const Vec3f& outgoing) {
            const float halfway = glm::dot(normal_, glm::normalize(outgoing + view_direction_));
            return halfway > 0 ? ggx_distribution(halfway, alpha_) : 0;
        };
        return (of(direction) + of(glm::reflect(direction, normal_))) /
               (2 * pi_float * (cosine + std::sqrt(squared + (1 - squared) * cosine * cosine)));
    }

private:
    Vec3f normal_;
    Vec3f view_direction_;
    float alpha_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
