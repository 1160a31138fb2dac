// The deterministic shader of draft and standard quality: direct light, shadows, reflection and refraction.
// Positions are in pixels from the top left corner. Safe for many threads.

#if defined(OSCAR_SHADER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SHADER
#undef OSCAR_SHADER
#else
#define OSCAR_SHADER
#endif

#include "renderers/common/fog.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/occlusion/occlusion.hpp"
#include "renderers/volumes/volume_layer.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

struct Reflectance;

/// What a packet of rays sees.
struct ShadedSamples {
    Vectors color;     ///< Linear, and premultiplied by `coverage`.
    Floats coverage;   ///< Less than 1 only with a transparent background.
    Ints surface = 0;  ///< A hash of the surfaces that rays hit, for finding silhouettes.
};

class Shader {
public:
    /// If `occlusion` is null, there is no ambient occlusion and all shadows are hard.
    Shader(const Surfaces& surfaces, const Occlusion* occlusion);

    /// Whether shading traces rays, even if what the camera sees first is known.
    bool needs_rays() const;
    /// For each instance, whether the colour of its triangles changes only gradually.
    std::vector<bool> even_instances() const;
    /// For each instance, its group for `Bins`.
    std::vector<std::uint32_t> layer_groups() const;

    /// `rays` are the camera's through those positions. `layers`, unless it is empty, holds their hits on
    /// the groups from front to back and then on all else, which saves tracing them.
    ShadedSamples shade(const Floats& xs, const Floats& ys, const Rays& rays,
                        std::span<const Hits> layers) const;

    const Surfaces& surfaces() const { return surfaces_; }

    const Sky sky;

private:
    /// The state of a packet of rays, apart from their origins and directions.
    struct RayState {
        Floats xs;
        Floats ys;
        int bounces = 0;  ///< Reflections and refractions so far.
        bool was_mirrored = false;
        Floats importance = 1;
        Floats is_inside = 0;  ///< 1 in the lanes that are inside glass.
    };
    struct Visibility {
        Occlusion::Visibility open;
        LaneMask is_probed;  ///< The other lanes are open to the sky, and have hard shadows.
    };

    ShadedSamples trace_layers(Rays rays, const RayState& state, std::span<const Hits> layers = {}) const;
    /// Whether any of the hits has layers behind it that only rays can find.
    bool is_any_see_through(const Hits& hits) const;
    Vectors background(const Rays& rays, const RayState& state) const;
    /// `lobes` is null if all surfaces are plain. `visibility` is null if the probes see none of the points.
    Vectors direct_light(const SurfaceHits& points, const Reflectance* lobes, const Visibility* visibility,
                         bool has_shadows) const;
    /// Returns the reflected and refracted light. Its `coverage` is the fraction of background that shows
    /// through.
    ShadedSamples trace_secondary(const SurfaceHits& points, const Reflectance& lobes, const RayState& state,
                                  const Floats& weight, const Floats& ambient_visibility) const;
    void add_volumes(const Rays& rays, const RayState& state, ShadedSamples& samples, Floats& weight) const;

    const Surfaces& surfaces_;
    const Scenery& scenery_;
    const Occlusion* occlusion_;
    SceneFog fog_;
    VolumeMarcher marcher_;
    VolumeLayer volume_layer_{surfaces_, marcher_};
    std::uint32_t shadow_catcher_ = Hits::no_hit;  ///< The id of the floor that shows only shadows.
    bool has_see_through_ = false;
    int max_bounces_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
