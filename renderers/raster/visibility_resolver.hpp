// Turns the rasteriser's visibility samples into the Hits that rays would have found. It caches the last
// instance, so each thread needs its own.

#if defined(OSCAR_VISIBILITY_RESOLVER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_VISIBILITY_RESOLVER
#undef OSCAR_VISIBILITY_RESOLVER
#else
#define OSCAR_VISIBILITY_RESOLVER
#endif

#include "renderers/raster/tile_raster.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class VisibilityResolver {
public:
    explicit VisibilityResolver(const Bins& bins) : bins_(bins) {}

    /// `rays` are the camera rays through the same samples.
    void resolve(const VisibilitySamples& visibility, const Rays& rays, Hits& hits);
    /// A bit for each of a packet of pixels, from the sample `first` on, whose samples see more than one
    /// smooth surface. `centres` has the first sample of each.
    unsigned mixed_pixels(const SampleLayer& layer, int first, const VisibilitySamples& centres);

    /// Calls `work` with each instance that the samples see, its lanes, and the id in one of those.
    HWY_INLINE void for_each_instance(const Ints& primitive_ids, const auto& work) {
        const Packet<std::uint32_t> each = from_lanes(primitive_ids);
        for (unsigned rest = bits_of(primitive_ids > 0); rest != 0;) {
            const std::uint32_t lead = each[std::countr_zero(rest)];
            if (last_ == nullptr || lead - last_->first_id >= last_->primitives)
                last_ = &bins_.instance_with(lead);
            const LaneMask lanes = primitive_ids >= static_cast<int>(last_->first_id) &&
                                   primitive_ids < static_cast<int>(last_->first_id + last_->primitives);
            work(*last_, lanes, static_cast<int>(lead));
            rest &= ~bits_of(lanes);
        }
    }

private:
    const Bins& bins_;
    const RasterInstance* last_ = nullptr;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
