// What the camera sees first at each point of a square grid, by the rasteriser or else by rays.

#if defined(OSCAR_FIRST_HITS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_FIRST_HITS
#undef OSCAR_FIRST_HITS
#else
#define OSCAR_FIRST_HITS
#endif

#include <functional>

#include "renderers/raster/sample_grid.hpp"
#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A `SampleGrid::block` of points, which may reach beyond the picture's right and bottom edges.
struct FirstHits {
    glm::ivec2 corner;  ///< The column and row of its first point.
    Rays rays;
    Hits solid;
    Hits veil;  ///< The nearest surface in front of that which lets light through.
};

/// Calls `work`, on many threads, with each block in which something is seen. The points are `spacing` pixels
/// apart, and the first is half that from the corner. `is_wanted`, if given, is asked with each block's
/// corner. `grain_radius` is as in View.
void for_each_first_hits(const Surfaces& surfaces, float spacing,
                         const std::function<void(const FirstHits&)>& work,
                         const std::function<bool(glm::ivec2)>& is_wanted = {}, float grain_radius = 0);

/// For each instance, its group for `Bins`: 1 for a veil, and otherwise 0.
std::vector<std::uint32_t> veil_groups(const Surfaces& surfaces);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
