// What the camera sees of the volumes. Their picture is mostly smooth, so rays are marched at nodes, about
// one for each voxel, and interpolated. Only where that would show, or a surface cuts in, is a sample's own
// ray marched. Safe for many threads.

#if defined(OSCAR_VOLUME_LAYER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_VOLUME_LAYER
#undef OSCAR_VOLUME_LAYER
#else
#define OSCAR_VOLUME_LAYER
#endif

#include "base/buffer.hpp"
#include "renderers/volumes/volume_marcher.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class VolumeLayer {
public:
    VolumeLayer(const Surfaces& surfaces, const VolumeMarcher& marcher);

    /// `rays` are parts of the camera's through those positions, which are in pixels.
    VolumeSamples look_up(const Floats& xs, const Floats& ys, const Rays& rays) const;

private:
    /// A number for each node, row by row.
    using Plane = Buffer<float>;

    void place_nodes(const Scenery& scenery);
    void march_nodes(const Surfaces& surfaces, Plane& firsts, Plane& lasts);
    /// Whether the picture bends too sharply at each of a packet of nodes.
    LaneMask are_rough(std::size_t node) const;
    void find_spans(const Plane& firsts, const Plane& lasts);

    const VolumeMarcher& marcher_;
    float spacing_ = 1;     ///< In pixels.
    Vec2f corner_{0};       ///< The position of the first node.
    glm::ivec2 counts_{0};  ///< 0 if there are no nodes.
    std::array<Plane, 4> channels_;
    /// For the square that each node is the first corner of: the distances between which lies all that is
    /// interpolated there. If it is rough, no ray is long enough.
    Plane span_starts_;
    Plane span_ends_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
