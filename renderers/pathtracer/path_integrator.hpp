// The path tracing integrator. It traces a packet of paths from the camera, one for each pixel of a block.
// Safe for many threads.

#if defined(OSCAR_PATH_INTEGRATOR) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PATH_INTEGRATOR
#undef OSCAR_PATH_INTEGRATOR
#else
#define OSCAR_PATH_INTEGRATOR
#endif

#include "renderers/common/fog.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/pathtracer/accumulation_buffer.hpp"
#include "renderers/tracing/surfaces.hpp"
#include "renderers/volumes/volume_marcher.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class PathIntegrator {
public:
    static constexpr glm::ivec2 block{4, packet_size / 4};

    PathIntegrator(const Scenery& scenery, EmbreeWorld& world)
        : scenery_(scenery), surfaces_(scenery, world), sky_(scenery), fog_(scenery) {
        surfaces_.prepare_rays();
    }

    /// The same `number` gives the same paths.
    Packet<PathResult> trace(glm::ivec2 corner, std::uint32_t number) const;

private:
    struct Path;
    struct Interaction;
    struct LightSample;

    void start(Path& path, glm::ivec2 pixel, std::uint32_t number) const;
    void add_volume_and_lamp_light(Path& path, float distance, const glm::vec4& glow) const;
    /// Ends a fraction of the path's throughput on the background or environment.
    void add_background(Path& path, float fraction) const;
    /// Shades a surface hit and scatters the path. Returns false if the path passes straight through.
    bool interact(Path& path, Interaction& interaction) const;
    /// Occluders farther than this from a shadow catcher hide no sky from it, or it would be darkened out to
    /// the frame's edge.
    float catcher_reach() const { return 0.5F * static_cast<float>(scenery_.half_height); }
    void catch_shadow(Path& path, const Interaction& interaction) const;
    LightSample sample_lamps(const Path& path, const Interaction& interaction) const;
    LightSample sample_sky(const Path& path, const Interaction& interaction) const;
    void scatter(Path& path, const Interaction& interaction) const;
    void trace_shadow_rays(Packet<Path>& paths, LightSample Path::* which, bool coherent) const;

    const Scenery& scenery_;
    Surfaces surfaces_;
    Sky sky_;
    SceneFog fog_;
    VolumeMarcher marcher_{surfaces_};
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
