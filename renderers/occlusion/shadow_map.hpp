// The soft shadows of a distant lamp, from what the rasteriser sees from it. No tree is built.

#if defined(OSCAR_SHADOW_MAP) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SHADOW_MAP
#undef OSCAR_SHADOW_MAP
#else
#define OSCAR_SHADOW_MAP
#endif

#include "renderers/occlusion/height_map.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class ShadowMap {
public:
    /// Maps that cover all probes: one for each band of depth, so that texels are about as wide as probes are
    /// apart. Returns nothing if rays would be quicker.
    static std::optional<std::vector<ShadowMap>> all_for(const Surfaces& surfaces, const Lamp& lamp,
                                                         const ProbeGrid& grid,
                                                         const std::vector<ProbeLayer>& layers);

    /// Dims the light of each ray that leaves `position` for the lamp's `disc_points`, in those of the lanes
    /// that the map is for.
    void attenuate(const LaneMask& lanes, const Vectors& position, const Vectors& normal, int pattern,
                   std::array<Floats, rays_per_probe>& light) const;

    /// As columns: two directions across the lamp's disc, and the one towards it.
    static glm::mat3 axes_of(const Lamp& lamp);

private:
    /// `region` is in the lamp's axes. Returns false if rays would be quicker.
    bool draw(const Surfaces& surfaces, const Bounds& region, double texel);

    Vec2f depths_;  ///< The band.
    glm::mat3 to_lamp_;
    float spread_;
    Vec3f corner_;  ///< The origin of the texels, in the lamp's axes.
    float texel_;
    std::vector<HeightMap> layers_;  ///< The solid surfaces, and then the veils if there are any.
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
