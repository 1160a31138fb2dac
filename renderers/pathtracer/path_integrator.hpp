// The path tracing integrator. Safe for many threads.
//
// A packet starts with paths of as few pixels as can fill it, so that its camera rays stay together. Most of
// them end within a bounce, and the rest are gathered into full packets again.

#if defined(OSCAR_PATH_INTEGRATOR) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PATH_INTEGRATOR
#undef OSCAR_PATH_INTEGRATOR
#else
#define OSCAR_PATH_INTEGRATOR
#endif

#include "renderers/common/fog.hpp"
#include "renderers/pathtracer/direct_light.hpp"
#include "renderers/volumes/volume_marcher.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The same few paths of each of some pixels of a tile. The same number gives a pixel the same path.
struct PathBatch {
    static constexpr int tile_side = 16;

    int size() const { return static_cast<int>(pixels.size()) * count; }

    glm::ivec2 corner;
    std::span<const std::int32_t> pixels;  ///< Counted row by row within the tile.
    int first;                             ///< The number of each pixel's first path.
    int count;
    int stride;  ///< From one number to the next.
};

class PathIntegrator {
public:
    PathIntegrator(const Scenery& scenery, EmbreeWorld& world, const PanoramaSamples& panorama);

    /// Replaces `results` with those of the batch's paths, pixel after pixel.
    void trace(const PathBatch& batch, std::vector<PathResults>& results) const;

private:
    Paths start(const PathBatch& batch, int first_slot) const;
    /// Follows the rays to their next hits, and ends the paths that find none.
    void extend(Paths& paths) const;
    void add_volumes(Paths& paths, const Rays& rays) const;
    /// Takes paths on from their hits to later ones, until they can go on in any packet.
    void advance(Paths& paths) const;
    /// Shades the paths' hits and gives them their next rays, which may go straight on.
    void interact(Paths& paths) const;
    Interactions interactions_at(const Paths& paths, const SurfaceHits& points) const;
    /// Adds what the surfaces show without any light, and fades them with distance.
    void add_unlit_surfaces(Paths& paths, const SurfaceHits& points, const LaneMask& lanes) const;
    void add_fog(Paths& paths, const SurfaceHits& points, const LaneMask& lanes) const;
    void finish(PathResults& results) const;

    const Scenery& scenery_;
    Surfaces surfaces_;
    SkyLight sky_;
    VolumeMarcher marcher_;
    DirectLight direct_light_;
    SceneFog fog_;
    bool has_shadow_catchers_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
