// Ambient occlusion from the probes' own depths, so its cost does not depend on the geometry. Each probe cuts
// its sky into a few fans, and marks in a word of bits what the probes along each fan hide.

#if defined(OSCAR_SKY_OCCLUSION) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SKY_OCCLUSION
#undef OSCAR_SKY_OCCLUSION
#else
#define OSCAR_SKY_OCCLUSION
#endif

#include "renderers/occlusion/probes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class SkyOcclusion {
public:
    SkyOcclusion(const ProbeGrid& grid, const std::vector<ProbeLayer>& layers);

    /// Fractions of the sky that are hidden.
    struct Hidden {
        Floats near;
        Floats far;  ///< Besides that.
    };

    Hidden measure(const ProbeLayer& layer, const ProbePacket& packet) const;

private:
    static constexpr int fans_per_probe = 3;

    struct Tap {
        glm::ivec2 offset;          ///< In probes. The opposite one is read too.
        std::array<int, 2> shifts;  ///< What the opposite and the offset add to an index.
        float distance;
    };
    struct Fan {
        Vec2f direction;  ///< In camera space.
        float reach;      ///< In probes.
        float rounding;   ///< Each fan rounds to its bits in another way, so the mean has no steps.
        std::vector<Tap> taps;
    };
    struct Horizon;

    void mark_tap(const ProbePacket& packet, const Tap& tap, float side, Horizon& horizon) const;

    const ProbeGrid& grid_;
    const std::vector<ProbeLayer>& layers_;
    std::array<Fan, ProbeGrid::patterns * fans_per_probe> fans_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
