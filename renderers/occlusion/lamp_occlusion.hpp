// How much of a wide lamp is hidden from probes. Shadow maps answer for a distant lamp. Rays do for other
// lamps, for light that passes through glass, holes or several layers of one actor, and where they are
// quicker.

#if defined(OSCAR_LAMP_OCCLUSION) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LAMP_OCCLUSION
#undef OSCAR_LAMP_OCCLUSION
#else
#define OSCAR_LAMP_OCCLUSION
#endif

#include "renderers/occlusion/occluder_boxes.hpp"
#include "renderers/occlusion/shadow_map.hpp"
#include "renderers/volumes/volumes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class LampOcclusion {
public:
    LampOcclusion(const Surfaces& surfaces, const Lamp& lamp, const ProbeGrid& grid,
                  const std::vector<ProbeLayer>& layers);

    /// Probes that face away from the whole lamp get `otherwise`.
    Floats measure(const ProbeLayer& layer, const ProbePacket& packet, const Floats& otherwise) const;

private:
    const Surfaces& surfaces_;
    const Lamp& lamp_;
    const ProbeGrid& grid_;
    std::optional<std::vector<ShadowMap>> maps_;
    std::optional<OccluderBoxes> occluders_;
    glm::mat3 axes_;
    Volumes volumes_{surfaces_};
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
