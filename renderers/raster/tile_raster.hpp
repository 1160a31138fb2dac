// The rasteriser's second stage: finds the nearest solid primitive at each sample of one tile, and in front
// of that the nearest of each see-through group.

#if defined(OSCAR_TILE_RASTER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_TILE_RASTER
#undef OSCAR_TILE_RASTER
#else
#define OSCAR_TILE_RASTER
#endif

#include <memory>

#include "renderers/raster/bins.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// For each sample of a packet: the primitive that it sees.
struct VisibilitySamples {
    Ints primitive_ids;  ///< 0 for none.
    Floats inverse_depth;

    bool any() const { return any_of(primitive_ids > 0); }
};

/// One layer of a tile's samples. Those of a cell lie together, and so do the eight of a pixel.
struct alignas(64) SampleLayer {
    /// With a cell to spare, or the rows would crowd into a few sets of the cache.
    static constexpr int row_length = (SampleGrid::max_tile_side + 1) * packet_size;
    static constexpr int index_of(int column, int row) { return row * row_length + column * packet_size; }

    VisibilitySamples at(int index) const {
        return {Ints::load(&primitive_ids[index]), Floats::load(&inverse_depths[index])};
    }
    void set(int index, const VisibilitySamples& samples) {
        samples.primitive_ids.store(&primitive_ids[index]);
        samples.inverse_depth.store(&inverse_depths[index]);
    }

    std::array<std::int32_t, SampleGrid::max_tile_side * row_length> primitive_ids;
    std::array<float, SampleGrid::max_tile_side * row_length> inverse_depths;
};

/// The see-through layers from front to back, and then the solid one. Empty if the tile shows nothing.
using TileLayers = std::vector<std::unique_ptr<SampleLayer>>;

TileLayers draw_tile(const Bins& bins, int tile);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
