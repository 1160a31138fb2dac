// The background and the environment's light, for packets of paths.

#if defined(OSCAR_SKY_LIGHT) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SKY_LIGHT
#undef OSCAR_SKY_LIGHT
#else
#define OSCAR_SKY_LIGHT
#endif

#include "renderers/common/sky.hpp"
#include "renderers/pathtracer/paths.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Sky's functions on lanes. What they give outside `lanes` is arbitrary.
class SkyLight {
public:
    explicit SkyLight(const Scenery& scenery);

    /// Ends a fraction of the paths' throughput on the background or environment.
    void absorb(Paths& paths, const LaneMask& lanes, const Floats& fraction) const;

    Vectors background(const Paths& paths, const LaneMask& lanes) const;
    Vectors irradiance(const Vectors& normal, const LaneMask& lanes) const;
    bool needs_sampling() const { return sky_.needs_sampling(); }

private:
    /// What paths see once they have left the camera's ray.
    Vectors seen_by(const Paths& paths, const LaneMask& lanes) const;
    Vectors radiance(const Vectors& direction, const LaneMask& lanes) const;
    Floats pdf(const Vectors& direction, const LaneMask& lanes) const;

    Sky sky_;
    Vec3f up_;
    Vec3f zenith_;  ///< The radiance from straight above.
    Vec3f nadir_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
