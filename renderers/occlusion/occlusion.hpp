// Ambient occlusion, and soft shadows for the first three wide lamps: measured at probes, smoothed along each
// surface, and interpolated for the points that are shaded.

#if defined(OSCAR_OCCLUSION) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_OCCLUSION
#undef OSCAR_OCCLUSION
#else
#define OSCAR_OCCLUSION
#endif

#include "renderers/occlusion/probes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class Occlusion {
public:
    static constexpr int channels = 4;
    /// The visibility of the sky and then of each wide lamp, from 0, occluded, to 1.
    using Visibility = std::array<Floats, channels>;

    explicit Occlusion(const Surfaces& surfaces);

    /// Interpolates the probes for the points seen at the pixel positions `xs`, `ys`. Each eight lanes must
    /// lie within eight pixels to the right of their first one's pixel, and in its row or the next.
    Visibility visibility(const Floats& xs, const Floats& ys, const SurfaceHits& points) const;
    /// A lamp's index in Visibility, or 0 if it is not probed.
    int channel_of(std::size_t lamp) const {
        const auto found = std::ranges::find(wide_lamps_, lamp);
        return found != wide_lamps_.end() ? static_cast<int>(found - wide_lamps_.begin()) + 1 : 0;
    }

private:
    /// The smoothed probes of a layer, row by row. The planes hold the depth, the normal in three times 10
    /// bits, and the occlusion of two channels each.
    using PackedLayer = std::vector<Buffer<float>>;

    void smooth(const ProbeLayer& layer, const std::vector<ProbeGrid::Plane>& measured,
                const ProbePacket& packet, PackedLayer& packed_layer) const;
    Visibility interpolate(const PackedLayer& layer, const Floats& xs, const Floats& ys,
                           const SurfaceHits& points) const;

    ProbeGrid grid_;
    std::vector<std::size_t> wide_lamps_;
    std::vector<PackedLayer> layers_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
