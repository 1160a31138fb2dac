// The reflectance model that the ray tracer and the path tracer share.

#if defined(OSCAR_REFLECTANCE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_REFLECTANCE
#undef OSCAR_REFLECTANCE
#else
#define OSCAR_REFLECTANCE
#endif

#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The weights of the specular, diffuse and transmitted lobes of a surface with a finish. For white they add
/// up to 1.
struct Reflectance {
    Reflectance() = default;
    explicit Reflectance(const SurfaceHits& points) {
        const Floats grazing = 1 - min(abs(points.normal.dot(points.view_direction)), Floats(1));
        const Floats rise = grazing * grazing * grazing * grazing * grazing;
        const auto schlick = [&](const Floats& f0) {
            return f0 + max(1 - points.roughness - f0, Floats(0)) * rise;
        };
        const Floats step = (points.ior - 1) / (points.ior + 1);
        const Floats coat = points.gloss * (1 - points.metal) * schlick(step * step);
        const Floats rest = 1 - points.metal - coat;
        specular = Vectors(schlick(points.color.x), schlick(points.color.y), schlick(points.color.z)) *
                       points.metal +
                   Vectors::all(coat);
        // Diffuse light on top of full emission would clip at white, which changes the hue.
        diffuse = points.color * (rest * (1 - points.glass) * max(1 - points.emission, Floats(0)));
        // A ray meets two faces, which together give the colour.
        transmitted =
            Vectors(sqrt(points.color.x), sqrt(points.color.y), sqrt(points.color.z)) * (rest * points.glass);
    }

    Vectors specular;
    Vectors diffuse;
    Vectors transmitted;
};

/// The GGX density of microfacets whose normal has this cosine, times pi. `alpha` is the roughness squared.
template <class T>
T ggx_distribution(const T& cosine, const T& alpha) {
    using std::max;
    const T squared = alpha * alpha;
    const T below = max(1 - cosine * cosine, T(0)) + cosine * cosine * squared;
    return squared / (below * below);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
