// Rasterises strokes with analytic coverage, and hides what lies behind the surfaces that are seen.

#if defined(OSCAR_STROKE_RASTER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_STROKE_RASTER
#undef OSCAR_STROKE_RASTER
#else
#define OSCAR_STROKE_RASTER
#endif

#include "renderers/common/ink.hpp"
#include "renderers/common/stroke.hpp"
#include "renderers/tracing/lane_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A stroke in the list of a tile that it touches.
struct StrokeRef {
    const Stroke* stroke;
};

/// Draws the strokes of one tile, which come group by group, and may be put in another order. `corner` is the
/// tile's first pixel, which is a multiple of 4 each way.
void draw_strokes(const Scenery& scenery, const SeenSurfaces& seen, std::span<StrokeRef> strokes,
                  glm::ivec2 corner, InkTile& tile);

/// As `nearness_of_pixel`.
inline Floats nearness_of_pixels(const Scenery& scenery, const Floats& nearness) {
    return scenery.is_orthographic ? Floats(scenery.pixel_size) : nearness * scenery.pixel_size;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
