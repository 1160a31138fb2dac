// A packet of paths on their way, what they have found, and the surfaces at which they stand.

#if defined(OSCAR_PATHS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PATHS
#undef OSCAR_PATHS
#else
#define OSCAR_PATHS
#endif

#include "renderers/pathtracer/scattering.hpp"
#include "stage/color/color.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// What the path in each lane brings to its pixel.
struct PathResults {
    Vectors color{Vec3f(0)};  ///< Linear, and premultiplied by `coverage`.
    Floats coverage = 0;
    Vectors emission{Vec3f(0)};  ///< What the camera sees directly. It joins `color` when the path has ended.
    // The first surface that the path hit, which guides the denoiser.
    Vectors albedo{Vec3f(0)};
    Vectors normal{Vec3f(0)};  ///< 0 for the background.
    Floats depth = 0;
};

/// Calls `work` with the index of each lane that is set.
HWY_INLINE void for_each_lane(const LaneMask& lanes, const auto& work) {
    for (unsigned rest = bits_of(lanes); rest != 0; rest &= rest - 1) work(std::countr_zero(rest));
}

inline void add_where(const LaneMask& lanes, Vectors& sum, const Vectors& more) {
    sum = choose(lanes, sum + more, sum);
}

inline Floats luminance_of(const Vectors& color) {
    return color.dot(Vec3f(luminance(Vec3f(1, 0, 0)), luminance(Vec3f(0, 1, 0)), luminance(Vec3f(0, 0, 1))));
}

/// What a path needs random numbers for at each surface.
enum PathDimension : std::uint8_t {
    for_opacity,
    for_lamp,
    for_sky,
    for_direction,
    for_survival,
    dimension_count
};

/// What last changed a path's direction.
enum RayEvent : std::uint8_t { left_camera, was_refracted, was_mirrored, was_scattered };

struct Paths {
    Sampler::Points sample(PathDimension dimension) const {
        return sampler.sample(interactions * dimension_count + (2 + dimension));
    }
    LaneMask are_from_camera() const { return last_event == left_camera; }
    LaneMask have_scattered() const { return bounces > 0; }
    /// Whether a path has only been refracted so far, so that a transparent background would show.
    LaneMask show_background() const { return (bounces | reflections) == 0; }
    void scale(const LaneMask& lanes, const Vectors& factor) {
        throughput = choose(lanes, throughput * factor, throughput);
    }
    /// Adds light that is no surface's. The denoiser leaves it alone where the camera sees it directly.
    void add_unlit(const LaneMask& lanes, const Vectors& light) {
        add_where(lanes, results.color, throughput * light);
        add_where(lanes && are_from_camera(), results.albedo, throughput * light);
    }

    /// Visits all that a path needs to go on in another packet, once it has left the camera's ray.
    void fields(auto& visit) {
        sampler.fields(visit);
        visit(slot, screen_position.x, screen_position.y, rays.origin, rays.direction, rays.near, rays.far);
        visit(hits.instance_id, hits.primitive, hits.distance, hits.u, hits.v, hits.normal);
        visit(throughput, last_event, pdf, opacity_random, inside, interactions, bounces, reflections);
    }

    Sampler sampler;
    Ints slot;  ///< The path's place in its batch.
    SquarePoints screen_position;
    SquarePoints lens_shear{0, 0};  ///< The sampled point on the lens, divided by the focus distance.
    Rays rays;                      ///< A path has ended once its ray is not live.
    Hits hits;
    Vectors throughput{Vec3f(1)};
    Ints last_event = left_camera;
    Floats pdf = 0;  ///< That of the ray's direction; 0 if light sampling could not produce it.
    Floats opacity_random = -1;
    Ints inside = -1;  ///< The instance that the path has refracted into.
    Ints interactions = 0;
    Ints bounces = 0;      ///< Diffuse ones.
    Ints reflections = 0;  ///< Specular ones.
    PathResults results;
};

/// The surfaces at which a packet of paths stands, and the weights of their lobes.
struct Interactions {
    Vectors position;
    Microfacets facets;
    Vectors diffuse;
    Vectors specular{Vec3f(0)};
    Vectors transmitted{Vec3f(0)};
    LaneMask have_highlights;  ///< Those of `plain_highlight`.
    LaneMask are_inside;       ///< Whether a path meets the instance that it has refracted into.
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
