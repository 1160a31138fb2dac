#include "renderers/occlusion/shadow_map.hpp"

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "renderers/raster/first_hits.hpp"
#include "renderers/raster/visibility_resolver.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Each band of depth is four times as far off as the last, and the middle one is round the focal point.
constexpr int band_count = 9;
constexpr double texels_per_probe = 1.25;
/// Texels are counted in floats, which hold no more than this squared.
constexpr double max_side = 2048;
/// In radii of the receivers. From higher up, floats would not tell heights apart.
constexpr double max_height = 200;
/// Rays start so many texels above their surface, or it would shade itself.
constexpr float lift = 1;

float band_scale(int band) {
    return std::ldexp(1.0F, 2 * (band - band_count / 2));
}

Vec2f band_depths(int band, const Scenery& scenery) {
    if (scenery.is_orthographic) return {-far_away, band == band_count / 2 ? far_away : -far_away};
    return {band > 0 ? band_scale(band) / 2 : 0, band + 1 < band_count ? band_scale(band) * 2 : far_away};
}

/// The bounds of each band's probes, in the lamp's axes.
std::array<Bounds, band_count> receivers_of(const ProbeGrid& grid, const std::vector<ProbeLayer>& layers,
                                            const glm::mat3& to_lamp) {
    std::array<Bounds, band_count> bounds;
    std::array<Vectors, band_count> lows;
    std::array<Vectors, band_count> highs;
    for (int band = 0; band < band_count; ++band) {
        lows[band] = Vec3f(far_away);
        highs[band] = Vec3f(-far_away);
    }
    std::array<Vec2f, band_count> depths;
    for (int band = 0; band < band_count; ++band) depths[band] = band_depths(band, grid.scenery);
    for (const ProbeLayer& layer : layers) {
        for (int row = 0; row < grid.rows; ++row) {
            grid.for_each_packet_in_row(row, [&](const ProbePacket& packet) {
                const LaneMask are_probes = to_lanes(&layer.opacities[grid.index(packet)]) > 0;
                if (none_of(are_probes)) return;
                const Floats depth = to_lanes(&layer.depths[grid.index(packet)]);
                const Vectors point = to_lamp * grid.position(packet, depth);
                for (int band = 0; band < band_count; ++band) {
                    const LaneMask lanes = are_probes && depth >= depths[band].x && depth < depths[band].y;
                    if (none_of(lanes)) continue;
                    lows[band] = choose(lanes, min(lows[band], point), lows[band]);
                    highs[band] = choose(lanes, max(highs[band], point), highs[band]);
                }
            });
        }
    }
    for (int band = 0; band < band_count; ++band) {
        for (int axis = 0; axis < 3; ++axis) {
            bounds[band].low[axis] = hmin(lows[band][axis]);
            bounds[band].high[axis] = hmax(highs[band][axis]);
        }
    }
    return bounds;
}

/// The part of the lamp's view in which something may shade the receivers.
Bounds region_for(const Bounds& receivers, const std::vector<Bounds>& casters, double spread) {
    const double size = std::max(receivers.radius(), 0.25);
    Bounds region;
    for (const Bounds& caster : casters) {
        // One stray particle can make a box vast. What is really so far off leaves no shape in a shadow.
        const double blur = std::min(spread * (caster.high.z - receivers.low.z), size);
        const Vec3 low = glm::max(caster.low, receivers.low - Vec3(blur, blur, 0));
        const Vec3 high = glm::min(caster.high, receivers.high + Vec3(blur, blur, max_height * size));
        if (low.x <= high.x && low.y <= high.y && low.z <= high.z) region.add(Bounds{low, high});
    }
    if (!region.empty()) region.low.z = receivers.low.z;
    return region;
}

}  // namespace

glm::mat3 ShadowMap::axes_of(const Lamp& lamp) {
    return glm::mat3_cast(rotation_between({0, 0, 1}, lamp.towards));
}

std::optional<std::vector<ShadowMap>> ShadowMap::all_for(const Surfaces& surfaces, const Lamp& lamp,
                                                         const ProbeGrid& grid,
                                                         const std::vector<ProbeLayer>& layers) {
    const Scenery& scenery = surfaces.scenery;
    ShadowMap blank{};
    blank.to_lamp_ = glm::transpose(axes_of(lamp));
    blank.spread_ = lamp.radius;
    std::vector<Bounds> casters;
    for (std::uint32_t i = 0; i < scenery.instances.size(); ++i) {
        if (surfaces.instance(i).is_ground) {
            // Maps leave out the ground, which shades nothing unless the lamp is on its far side.
            const Mat4 to_local = glm::inverse(scenery.instances[i].transform);
            if (to_local[3].y * (Mat3(to_local) * Vec3(lamp.towards)).y < 0) return std::nullopt;
            continue;
        }
        if (surfaces.bounds(i).empty()) continue;
        Bounds& caster = casters.emplace_back();
        for (const Vec3& corner : surfaces.bounds(i).corners())
            caster.add(Mat3(blank.to_lamp_) * transform_point(scenery.instances[i].transform, corner));
    }
    const std::array<Bounds, band_count> receivers = receivers_of(grid, layers, blank.to_lamp_);
    std::vector<ShadowMap> maps;
    for (int band = 0; band < band_count; ++band) {
        if (receivers[band].empty()) continue;
        const Bounds region = region_for(receivers[band], casters, lamp.radius);
        if (region.empty()) continue;
        ShadowMap& map = maps.emplace_back(blank);
        map.depths_ = band_depths(band, scenery);
        if (!map.draw(surfaces, region, grid.step * band_scale(band) / texels_per_probe)) return std::nullopt;
    }
    return maps;
}

bool ShadowMap::draw(const Surfaces& surfaces, const Bounds& region, double texel) {
    const Vec3 extent = region.high - region.low;
    // Blurring the shadows of a larger region would lose them.
    for (int doublings = 0; std::max(extent.x, extent.y) > max_side * texel; ++doublings, texel *= 2) {
        if (doublings == 2) return false;
    }
    // Texels stay where they are when the region changes, so that what stands still keeps its shadow.
    const Vec2 first = glm::floor(Vec2(region.low) / texel) - 2.0;
    const glm::ivec2 size = (glm::ivec2(Vec2(region.high) / texel - first) + 6) / 4 * 4;
    corner_ = {first * texel, 0};
    texel_ = static_cast<float>(texel);

    // The rasteriser's rows run downwards.
    const View view{scaling({1, -1, 1}) * translation(-Vec3(corner_)) * Mat4(Mat3(to_lamp_)),
                    Vec2f(0),
                    texel_,
                    {-region.high.z - texel, -region.low.z + texel},
                    true,
                    static_cast<float>(region.high.z + texel)};
    const SampleGrid grid({size.x, size.y}, 1.0F);
    std::vector<std::uint32_t> groups = veil_groups(surfaces);
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
        if (surfaces.instance(i).is_ground) groups[i] = Bins::left_out;
    }
    const std::optional<Bins> bins = Bins::of(surfaces, view, grid, groups);
    if (!bins) return false;
    layers_.emplace_back(size, false);
    if (bins->has_groups) layers_.emplace_back(size, true);
    for_each_index(grid.tile_count(), [&](std::size_t tile) {
        check_interrupt();
        const TileLayers drawn = draw_tile(*bins, tile);
        VisibilityResolver resolver(*bins);
        const glm::ivec2 cells = grid.cells_of(tile);
        for (std::size_t layer = 0; layer < drawn.size(); ++layer) {
            for (glm::ivec2 cell(0); cell.y < cells.y; ++cell.y) {
                for (cell.x = 0; cell.x < cells.x; ++cell.x) {
                    const VisibilitySamples seen =
                        drawn[drawn.size() - 1 - layer]->at(SampleLayer::index_of(cell.x, cell.y));
                    if (!seen.any()) continue;
                    Floats opacity = 0;
                    resolver.for_each_instance(
                        layer > 0 ? seen.primitive_ids : 0,
                        [&](const RasterInstance& instance, const LaneMask& lanes, int) {
                            opacity = choose(
                                lanes,
                                static_cast<float>(surfaces.instance(instance.instance_id).material.opacity),
                                opacity);
                        });
                    layers_[layer].set_block(
                        (grid.corner_of(tile) + cell) * SampleGrid::block,
                        choose(seen.primitive_ids > 0, seen.inverse_depth / texel_, -far_away), opacity);
                }
            }
        }
    });
    for (HeightMap& layer : layers_) layer.finish(spread_);
    return true;
}

void ShadowMap::attenuate(const LaneMask& lanes, const Vectors& position, const Vectors& normal, int pattern,
                          std::array<Floats, rays_per_probe>& light) const {
    LampRays rays;
    rays.are_live = lanes && -position.z >= depths_.x && -position.z < depths_.y;
    if (none_of(rays.are_live)) return;
    const Vectors own_normal = to_lamp_ * normal;
    rays.origin = choose(rays.are_live,
                         (to_lamp_ * position - corner_) * Floats(1 / texel_) + own_normal * Floats(lift),
                         Vec3f(0, 0, far_away));
    rays.phase = (static_cast<float>(pattern * 4 % ProbeGrid::patterns) + 0.5F) / ProbeGrid::patterns;
    const Floats steepness = -1 / max(own_normal.z, 0.01F);
    for (int i = 0; i < rays_per_probe; ++i) {
        rays.leans[i] = disc_points(pattern)[i] * spread_;
        rays.rises[i] = (own_normal.x * rays.leans[i].x + own_normal.y * rays.leans[i].y) * steepness;
    }
    for (const HeightMap& layer : layers_) layer.attenuate(rays, light);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
