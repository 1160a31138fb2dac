#include "renderers/occlusion/probes.hpp"

#include <numbers>

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "renderers/occlusion/grains.hpp"
#include "renderers/raster/first_hits.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

int spacing_for(const RenderSettings& settings) {
    const int height = settings.size.height;
    return (height < 600 ? 2 : std::min(3 + height / 1000, 6)) + (settings.quality == Quality::draft ? 1 : 0);
}

/// A map's colours must stay near its legend's, so on a mesh they are darkened mostly by what is close by.
float far_weight_of(const Surfaces& surfaces, std::uint32_t instance_id) {
    const bool shows_data = surfaces.instance(instance_id).material.color_map &&
                            surfaces.scenery.instances[instance_id].geometry->is<TriangleMesh>();
    return shows_data ? 0.45F : 1;
}

void store_probes(const Surfaces& surfaces, const ProbeGrid& grid, const FirstHits& first, const Hits& hits,
                  ProbeLayer& layer) {
    if (!hits.any()) return;
    const SurfaceHits points = surfaces.evaluate_hits(first.rays, hits);
    // Bumps tilt the normal, but must not make a surface hide itself.
    const GatheredVectors normals = gathered(
        choose(points.geometric_normal.dot(points.normal) > 0.97F, points.normal, points.geometric_normal));
    const Floats share = graininess(grid, points);
    const Packet<float> shares = from_lanes(share);
    const Floats radius = share * points.particle_radius;
    // Wherever a probe falls on a grain, it has the depth of the grain's front.
    const Packet<float> depths = from_lanes(to_lanes(hits.distance.data()) - grid.scenery.origin_offset() -
                                            radius * (1 - points.normal.dot(points.view_direction)));
    const Packet<float> lifts = from_lanes(radius * grain_lift);
    const Packet<float> opacities =
        from_lanes(points.opacity * max(1 - points.glass * (1 - points.metal), 0.05F));
    hits.for_each_instance([&](std::uint32_t instance_id, const LaneMask& lanes, const LaneIndices&) {
        const float far_weight = far_weight_of(surfaces, instance_id);
        for (unsigned rest = bits_of(lanes && points.opacity > 0); rest != 0; rest &= rest - 1) {
            const int lane = std::countr_zero(rest);
            const glm::ivec2 at = first.corner + glm::ivec2(lane % 4, lane / 4);
            if (at.x >= grid.columns || at.y >= grid.rows) continue;
            const int index = grid.index(at.x, at.y);
            layer.depths[index] = depths[lane];
            layer.opacities[index] = opacities[lane];
            layer.normals[0][index] = normals.x[lane];
            layer.normals[1][index] = normals.y[lane];
            layer.normals[2][index] = normals.z[lane];
            layer.far_weights[index] = far_weight;
            if (layer.shares.empty()) continue;
            layer.shares[index] = shares[lane];
            layer.lifts[index] = lifts[lane];
        }
    });
}

}  // namespace

ProbeGrid::ProbeGrid(const Scenery& shown)
    : scenery(shown),
      spacing(spacing_for(shown.shot.settings)),
      columns((shown.shot.settings.size.width + spacing - 1) / spacing),
      rows((shown.shot.settings.size.height + spacing - 1) / spacing),
      run_length(columns / period + 2 * packet_size + 2),
      step(static_cast<float>(spacing) * shown.pixel_size),
      first(shown.unproject(Vec2f(static_cast<float>(spacing) / 2))) {}

ProbeGrid::Plane ProbeGrid::new_plane() const {
    return Plane(static_cast<std::size_t>(rows) * period * run_length, 0.0F);
}

void ProbeGrid::for_each_packet(const std::function<void(const ProbePacket&)>& work) const {
    for_each_index(rows, [&](std::size_t row) {
        check_interrupt();
        for_each_packet_in_row(static_cast<int>(row), work);
    });
}

ProbeLayer::ProbeLayer(const ProbeGrid& grid, bool has_particles)
    : depths(grid.new_plane()),
      opacities(grid.new_plane()),
      normals{grid.new_plane(), grid.new_plane(), grid.new_plane()},
      far_weights(grid.new_plane()) {
    if (has_particles) shares = crowding = lifts = grid.new_plane();
}

std::vector<ProbeLayer> place_probes(const Surfaces& surfaces, const ProbeGrid& grid) {
    const bool has_particles = std::ranges::any_of(
        grid.scenery.instances,
        [](const Scenery::SceneInstance& object) { return object.geometry->is<ParticleSet>(); });
    std::vector<ProbeLayer> layers;
    layers.emplace_back(grid, has_particles);
    if (surfaces.has_veils()) layers.emplace_back(grid, has_particles);
    for_each_first_hits(
        surfaces, static_cast<float>(grid.spacing),
        [&](const FirstHits& first) {
            store_probes(surfaces, grid, first, first.solid, layers.front());
            store_probes(surfaces, grid, first, first.veil, layers.back());
        },
        {}, largest_grain * grid.step);
    for (ProbeLayer& layer : layers) fit_planes_to_grains(grid, layer);
    return layers;
}

const std::array<Vec2f, rays_per_probe>& disc_points(int pattern) {
    // A sunflower's spiral.
    static const auto all = [] {
        constexpr int count = rays_per_probe * ProbeGrid::patterns;
        constexpr float golden_angle = std::numbers::pi_v<float> * (3 - 2.2360680F);
        std::array<std::array<Vec2f, rays_per_probe>, ProbeGrid::patterns> points{};
        for (int i = 0; i < count; ++i) {
            const auto seed = static_cast<float>(i);
            points[i % ProbeGrid::patterns][i / ProbeGrid::patterns] =
                std::sqrt((seed + 0.5F) / count) *
                Vec2f(std::cos(seed * golden_angle), std::sin(seed * golden_angle));
        }
        return points;
    }();
    return all[pattern];
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
