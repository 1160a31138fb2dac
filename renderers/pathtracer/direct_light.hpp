// The light that comes to paths straight from lamps and panoramas.
//
// Next-event estimation samples one lamp at each surface, and the panorama if there is one. BSDF-sampled rays
// can hit both too, so the estimates are combined by multiple importance sampling. Shadow rays pass straight
// through glass, and rays after a diffuse bounce ignore lamps, so there are no caustics.

#if defined(OSCAR_DIRECT_LIGHT) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_DIRECT_LIGHT
#undef OSCAR_DIRECT_LIGHT
#else
#define OSCAR_DIRECT_LIGHT
#endif

#include "renderers/pathtracer/panorama_samples.hpp"
#include "renderers/pathtracer/sky_light.hpp"
#include "renderers/volumes/volumes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class DirectLight {
public:
    DirectLight(const Surfaces& surfaces, const Volumes& volumes, const SkyLight& sky,
                const PanoramaSamples& panorama)
        : scenery_(surfaces.scenery),
          surfaces_(surfaces),
          volumes_(volumes),
          sky_(sky),
          panorama_(panorama) {}

    /// Adds the light that the surfaces reflect along the paths.
    void add_reflected(Paths& paths, const Interactions& at, const LaneMask& lanes) const;
    /// Adds the lamps that rays meet within `distance` after a specular reflection.
    void add_mirrored_lamps(Paths& paths, const Floats& distance) const;
    /// Dims paths that pass through a shadow catcher by the shadow on it.
    void catch_shadows(Paths& paths, Interactions at, const LaneMask& lanes) const;

private:
    /// Shadow rays, and the light that each adds if it is not blocked.
    struct ShadowRays {
        Rays rays;
        Vectors light;
    };

    /// Fills are taken to be no farther off than `fill_reach`.
    ShadowRays sample_lamps(const Paths& paths, const Interactions& at, const LaneMask& lanes,
                            float fill_reach) const;
    void add_panorama(Paths& paths, const Interactions& at, const LaneMask& lanes) const;
    Vectors transmittance(const Rays& rays, bool glass_blocks) const;

    const Scenery& scenery_;
    const Surfaces& surfaces_;
    const Volumes& volumes_;
    const SkyLight& sky_;
    const PanoramaSamples& panorama_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
