// Directions drawn in advance from a panorama, in proportion to its light, for paths to pick from. They are
// in the panorama's own space, so one set serves every moment of a frame.

#if defined(OSCAR_PANORAMA_SAMPLES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PANORAMA_SAMPLES
#undef OSCAR_PANORAMA_SAMPLES
#else
#define OSCAR_PANORAMA_SAMPLES
#endif

#include "renderers/common/sky.hpp"
#include "renderers/pathtracer/sampler.hpp"
#include "renderers/tracing/lane_indices.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class PanoramaSamples {
public:
    struct Picked {
        Vectors direction;
        Floats pdf;
        Vectors radiance;
    };

    /// With no panorama there is nothing to pick.
    explicit PanoramaSamples(const Scenery& scenery);

    /// Points that lie together in the square give directions that do, so stratified ones stay so.
    Picked pick(const SquarePoints& random, const Scenery& scenery) const;

private:
    std::vector<glm::vec4> directions_;  ///< Each with its pdf.
    std::vector<glm::vec4> radiances_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
