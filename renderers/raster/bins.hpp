// The rasteriser's first stage: projects a scenery's primitives and sorts them into screen tiles.

#if defined(OSCAR_BINS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_BINS
#undef OSCAR_BINS
#else
#define OSCAR_BINS
#endif

#include <vector>

#include "renderers/raster/raster_instance.hpp"
#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A primitive, or a packet of small triangles, to be drawn in one tile.
struct TileEntry {
    enum class Kind : std::uint8_t { small_triangles, large_triangle, sphere, stick };

    float inverse_depth;  ///< That of the entry's nearest point, or more.
    std::uint32_t instance;
    std::uint32_t primitive;
    Kind kind;
    /// For small triangles, a bit for each one in the packet that starts at `primitive`.
    std::uint16_t lanes;
    glm::u8vec2 first;  ///< `first` to `last` bound the tile's cells that the entry may cover.
    glm::u8vec2 last;
};

/// A scenery's primitives, sorted into the tiles that they may cover.
class Bins {
public:
    /// Returns nothing if tracing camera rays would be quicker, as with thousands of copies of a large model.
    /// The choice depends on the scenery alone. `groups` has a number for each instance: 0 if it is solid,
    /// and otherwise that of the see-through layer which it is drawn into, or `left_out`.
    static std::optional<Bins> of(const Surfaces& surfaces, const View& view, const SampleGrid& grid,
                                  std::span<const std::uint32_t> groups);

    /// A tile's entries, roughly front to back, and always in the same order.
    std::vector<TileEntry> entries_of(int tile) const;
    /// The instance that owns a primitive id.
    const RasterInstance& instance_with(std::uint32_t primitive_id) const;

    static constexpr std::uint32_t first_id = 1;
    static constexpr std::uint32_t left_out = ~0U;

    View view;
    const SampleGrid& grid;
    std::vector<RasterInstance> instances;  ///< Only the instances that may be in view.
    bool has_groups = false;
    /// The clipping range, as inverse depths.
    float farthest;
    float nearest;

private:
    /// The entries of a run of primitives.
    struct Batch {
        std::vector<TileEntry> entries;
        std::vector<std::uint32_t> starts;  ///< Each tile's offset in `entries`, then the total.
    };

    Bins(const View& from, const SampleGrid& samples);

    std::vector<Batch> batches_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
