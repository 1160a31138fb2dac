// What a distant lamp sees of some surfaces, as a field of heights towards it that shadow rays are marched
// through. All lengths are in texels.

#if defined(OSCAR_HEIGHT_MAP) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_HEIGHT_MAP
#undef OSCAR_HEIGHT_MAP
#else
#define OSCAR_HEIGHT_MAP
#endif

#include "base/buffer.hpp"
#include "renderers/occlusion/probes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A probe's rays towards a lamp, in a height map's space.
struct LampRays {
    Vectors origin;
    std::array<Vec2f, rays_per_probe> leans;   ///< How far each goes sideways as it rises by 1.
    std::array<Floats, rays_per_probe> rises;  ///< How far the probe's own plane rises on that way.
    float phase;                               ///< From 0 to 1. It staggers the steps of different probes.
    LaneMask are_live;
};

class HeightMap {
public:
    /// It starts empty, with opacities if it is to hold veils.
    HeightMap(glm::ivec2 size, bool has_opacities);

    /// Sets a `SampleGrid::block` of texels.
    void set_block(glm::ivec2 corner, const Floats& heights, const Floats& opacities);
    /// Call once all are set. `spread` is the most that a ray leans.
    void finish(float spread);
    /// Dims each ray's light by what it meets.
    void attenuate(const LampRays& rays, std::array<Floats, rays_per_probe>& light) const;

private:
    struct Level {
        glm::ivec2 size;
        Buffer<float> heights;

        HWY_INLINE Ints index_at(const Floats& x, const Floats& y) const {
            return truncated(floor(min(max(y, 0), static_cast<float>(size.y - 1))) *
                                 static_cast<float>(size.x) +
                             floor(min(max(x, 0), static_cast<float>(size.x - 1))));
        }
        Level halved() const;
        Level dilated() const;
    };

    Level texels_;
    Buffer<float> opacities_;
    /// For blocks that are 2, 4, 8 and so on texels wide: the greatest height in each and its neighbours.
    std::vector<Level> peaks_;
    float spread_ = 0;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
