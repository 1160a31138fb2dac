// Marches packets of rays through all the volumes of a scenery at once, so that those which overlap mix.
// Safe for many threads.

#if defined(OSCAR_VOLUME_MARCHER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_VOLUME_MARCHER
#undef OSCAR_VOLUME_MARCHER
#else
#define OSCAR_VOLUME_MARCHER
#endif

#include "renderers/volumes/volumes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class VolumeLight;

/// What rays see of volumes.
struct VolumeSamples {
    Vectors color{Vec3f(0)};  ///< Premultiplied by `opacity`.
    Floats opacity = 0;
    Floats first = far_away;  ///< The distances between which all of it lies.
    Floats last = -far_away;
};

class VolumeMarcher {
public:
    /// It prepares the rays of `casters`, unless that is null, if they are needed to shade a volume.
    VolumeMarcher(const Scenery& scenery, Volumes marched, const Surfaces* casters);
    explicit VolumeMarcher(const Surfaces& surfaces)
        : VolumeMarcher(surfaces.scenery, Volumes(surfaces), &surfaces) {}

    bool empty() const { return lights_.empty(); }
    VolumeSamples march(const Rays& rays) const;

    const Volumes volumes;

private:
    std::vector<std::shared_ptr<const VolumeLight>> lights_;  ///< For each volume; null if it is unlit.
};

/// Ends each ray at its hit, if it has one.
inline Rays up_to(const Hits& hits, const Rays& rays) {
    return {rays.origin, rays.direction, rays.near,
            choose(hits.are_found() && rays.live(), to_lanes(hits.distance.data()), rays.far)};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
