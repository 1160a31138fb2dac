// Particles that are hardly larger than probes are apart would beat against them, in moiré. So a probe on
// such a grain takes the slope of the crowd round it for its surface, and looks from a little above that.

#if defined(OSCAR_GRAINS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_GRAINS
#undef OSCAR_GRAINS
#else
#define OSCAR_GRAINS
#endif

#include "renderers/occlusion/probes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// As a radius, in steps between probes.
inline constexpr float largest_grain = 3.2F;
/// In radii: enough to clear the layer in front, where a probe falls through a gap.
inline constexpr float grain_lift = 3.5F;

/// From 0 for a surface or a large particle to 1 for a grain.
HWY_INLINE Floats graininess(const ProbeGrid& grid, const SurfaceHits& points) {
    const Floats limit = largest_grain * grid.step * perspective_scale(grid.scenery, points.position.z);
    return any_of(points.particle_radius < limit) ? smoothstep01(2 - 2 * points.particle_radius / limit) : 0;
}

/// What the grains of a crowd hide from each other: of the sky, and of a lamp. The latter is by the law of
/// Lommel and Seeliger, for the cosines from the crowd's normal to the lamp and to the camera.
inline constexpr float crowd_sky_occlusion = 0.2F;
HWY_INLINE Floats crowd_lamp_occlusion(const Floats& to_lamp, const Floats& to_camera) {
    return clamped(1 - 1.7F * to_lamp / (abs(to_lamp) + to_camera + 0.01F), 0, 1);
}

/// Adds what is too fine for probes: a grain's neighbours darken its rim, and the gaps between those that are
/// large enough to be told apart. Each point lies so far `beneath` the probes round it.
HWY_INLINE void add_grain_detail(const ProbeGrid& grid, const SurfaceHits& points, const Floats& share,
                                 const Floats& beneath, std::span<Floats> visibility) {
    const Floats per_radius = 1 / max(points.particle_radius, 1e-20F);
    const Floats step = grid.step * perspective_scale(grid.scenery, points.position.z);
    const Floats in_gap = share * smoothstep01(3.3F - 3 * step * per_radius) *
                          smoothstep01((beneath * per_radius - 0.9F) * 0.55F);
    for (Floats& open : visibility) open *= 1 - 0.75F * in_gap;
    visibility[0] *= 1 - 0.5F * share * (1 - abs(points.normal.dot(points.view_direction)));
}

/// Turns the normals of a layer's grains towards those of planes through their neighbours, and sets their
/// crowding.
void fit_planes_to_grains(const ProbeGrid& grid, ProbeLayer& layer);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
