// The volumes of a scenery, ready for rays, and the shadows that they cast. Safe for many threads.

#if defined(OSCAR_VOLUMES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_VOLUMES
#undef OSCAR_VOLUMES
#else
#define OSCAR_VOLUMES
#endif

#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

struct VolumeGrid;
/// Those of the last scenery, for the next to use again.
using VolumeGrids = std::vector<std::shared_ptr<const VolumeGrid>>;

struct PlacedVolume {
    std::shared_ptr<const VolumeGrid> grid;
    glm::mat4 to_voxels;
    float units;     ///< The geometry's units in one of the scenery's.
    float fineness;  ///< Steps to a voxel. In a close-up it is more than 1, or they would show as a grain.
};

class Volumes {
public:
    Volumes(const Scenery& scenery, VolumeGrids& kept, bool has_shadows);
    /// This is cheap once it has been done for a scenery.
    explicit Volumes(const Surfaces& surfaces)
        : Volumes(surfaces.scenery, surfaces.world.volume_grids, surfaces.scenery.shot.settings.shadows) {}

    /// Without those in which nothing shows.
    const std::vector<PlacedVolume>& all() const { return all_; }
    bool cast_shadows() const { return cast_shadows_; }
    /// The fraction of light that the lit volumes let along each ray.
    Floats transmittance(const Rays& rays) const;

private:
    std::vector<PlacedVolume> all_;
    bool cast_shadows_ = false;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
