// Samples the directions in which diffuse and rough specular surfaces scatter light.

#if defined(OSCAR_SCATTERING) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SCATTERING
#undef OSCAR_SCATTERING
#else
#define OSCAR_SCATTERING
#endif

#include <numbers>

#include "renderers/pathtracer/sampler.hpp"
#include "renderers/tracing/reflectance.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

inline constexpr float pi_float = std::numbers::pi_v<float>;

/// Two tangents and an axis, at right angles. After Duff and others (2017).
struct OrthonormalBasis {
    explicit OrthonormalBasis(const Vectors& unit_axis) : axis(unit_axis) {
        const Floats sign = choose(axis.z < 0, -1, 1);
        const Floats a = -1 / (sign + axis.z);
        const Floats b = axis.x * axis.y * a;
        tangent = {1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x};
        bitangent = {b, sign + axis.y * axis.y * a, -axis.y};
    }

    Vectors to_local(const Vectors& v) const { return {v.dot(tangent), v.dot(bitangent), v.dot(axis)}; }
    Vectors from_local(const Vectors& v) const { return tangent * v.x + bitangent * v.y + axis * v.z; }

    Vectors tangent;
    Vectors bitangent;
    Vectors axis;
};

/// `turn` is the angle about the z axis, as a fraction of a full turn, from 0 to 1.
inline Vectors from_cylindrical(const Floats& z, const Floats& radius, const Floats& turn) {
    // Taylor's series need few terms for half of the angle from the far side.
    const Floats half = (turn - 0.5F) * pi_float;
    const Floats s = half * half;
    const Floats sine =
        half * ((((2.6949e-6F * s - 1.984127e-4F) * s + 8.333333e-3F) * s - 1.0F / 6) * s + 1);
    const Floats cosine =
        ((((-2.705e-7F * s + 2.480159e-5F) * s - 1.388889e-3F) * s + 1.0F / 24) * s - 0.5F) * s + 1;
    return {radius * (sine * sine - cosine * cosine), radius * (-2 * sine * cosine), z};
}

inline Vectors sample_cosine_hemisphere(const Vectors& normal, const SquarePoints& random) {
    return OrthonormalBasis(normal).from_local(
        from_cylindrical(sqrt(1 - random.x), sqrt(random.x), random.y));
}

inline Vectors mirror_image(const Vectors& direction, const Vectors& normal) {
    return direction - normal * (2 * direction.dot(normal));
}

/// The weight of a sample that another method could have produced too. 1 where `own_pdf` is 0.
inline Floats power_heuristic(const Floats& own_pdf, const Floats& other_pdf) {
    const Floats ratio = other_pdf / own_pdf;
    return choose(own_pdf > 0, 1 / (1 + ratio * ratio), 1);
}

/// The GGX microfacet distribution, for one view direction. Rays that would reflect into the surface are
/// folded back out of it, so no energy is lost at any roughness.
struct Microfacets {
    /// Samples a visible microfacet's normal, by the spherical caps of Dupuy and Benyoub (2023).
    Vectors sample_visible_normal(const SquarePoints& random) const {
        const OrthonormalBasis axes(normal);
        const Vectors stretch(alpha, alpha, 1);
        const Vectors eye = (axes.to_local(view_direction) * stretch).unit();
        const Floats z = (1 - random.x) * (1 + eye.z) - eye.z;
        return axes.from_local(
            ((from_cylindrical(z, sqrt(max(1 - z * z, 0)), random.y) + eye) * stretch).unit());
    }
    Vectors reflect_about(const Vectors& facet) const {
        const Vectors outgoing = facet * (2 * view_direction.dot(facet)) - view_direction;
        return choose(outgoing.dot(normal) < 0, mirror_image(outgoing, normal), outgoing);
    }
    /// The density, per steradian, of `reflect_about(sample_visible_normal(...))`.
    Floats pdf(const Vectors& direction) const {
        const Floats cosine = view_direction.dot(normal);
        const Floats squared = alpha * alpha;
        return (density_towards(direction) + density_towards(mirror_image(direction, normal))) /
               (2 * pi_float * (cosine + sqrt(squared + (1 - squared) * cosine * cosine)));
    }
    Floats density_towards(const Vectors& outgoing) const {
        const Floats halfway = normal.dot((outgoing + view_direction).unit());
        return choose(halfway > 0, ggx_distribution(halfway, alpha), 0);
    }

    Vectors normal;
    Vectors view_direction;
    Floats alpha;  ///< The width: the roughness squared.
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
