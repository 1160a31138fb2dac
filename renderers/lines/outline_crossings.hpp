// Finds the pairs of neighbouring samples that a silhouette or a crease passes between.

#if defined(OSCAR_OUTLINE_CROSSINGS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_OUTLINE_CROSSINGS
#undef OSCAR_OUTLINE_CROSSINGS
#else
#define OSCAR_OUTLINE_CROSSINGS
#endif

#include "renderers/common/outline_chains.hpp"
#include "renderers/lines/outline_samples.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The opacity of what a sample sees if that lets light through, and otherwise 0.
inline float veil_opacity_of(const Surfaces& surfaces, const OutlineSample& sample) {
    const int id = sample.instance() - 1;
    return id >= 0 && surfaces.is_veil(id) ? static_cast<float>(surfaces.instance(id).material.opacity) : 0;
}

/// They are in the order that `join_crossings` wants.
std::vector<Crossing> find_crossings(const Surfaces& surfaces, const OutlineScale& scale,
                                     const OutlineSamples& samples, OutlineLayer layer);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
