#include "renderers/occlusion/sky_occlusion.hpp"

#include <numbers>

#include "renderers/occlusion/grains.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// How far occluders count, and how far they count as close by, in picture heights.
constexpr float far_reach = 0.45F;
constexpr float near_reach = 0.035F;
/// Each tap is so many times as far off as the last, and stands for all that lies before the next.
constexpr float tap_ratio = 1.5F;
/// What a tap sees is taken to be this thick, for its distance in the picture.
constexpr float tap_thickness = 1.1F;
/// The sine of the lowest elevation that counts. Below it, a faceted surface would hide itself.
constexpr float min_elevation = 0.2F;
constexpr int bits_in_fan = 30;

}  // namespace

/// A fan through the line of sight, in the frame of the probes' surface: across it, and up from it.
struct SkyOcclusion::Horizon {
    /// The bits up to a direction. Light counts by its cosine, so they go by the sine from the normal. Seen
    /// from above, fans meet at the normal, and bits go by the square.
    HWY_INLINE Ints bits_before(const Floats& sine) const {
        const Floats even = sine * (1 - facing + facing * abs(sine));
        return (Ints(1) << truncated((even + 1) * (0.5F * bits_in_fan) + rounding)) - 1;
    }

    int index;
    Vectors position;
    Vectors across;
    Vectors up;
    Floats facing;
    Floats reach_squared;
    Floats least_rise;  ///< For each probe of a tap's distance, to reach the lowest elevation that counts.
    /// From a tap's near corner to its far one, for each probe of its distance, on either side.
    std::array<Floats, 2> spread_across;
    std::array<Floats, 2> spread_up;
    float rounding;
    std::array<Ints, 2> hidden;  ///< By each layer.
    Floats veil_opacity;
};

SkyOcclusion::SkyOcclusion(const ProbeGrid& grid, const std::vector<ProbeLayer>& layers)
    : grid_(grid), layers_(layers) {
    const auto height = static_cast<float>(grid.rows);
    for (std::size_t i = 0; i < fans_.size(); ++i) {
        const auto fraction = [&](float factor) { return glm::fract(static_cast<float>(i) * factor + 0.5F); };
        const float angle = std::numbers::pi_v<float> * (static_cast<float>(i) + 0.5F) / fans_.size();
        // Neighbouring probes get angles that are far apart.
        const int pattern = i * 4 % ProbeGrid::patterns;
        Fan& fan = fans_[pattern * fans_per_probe + i / ProbeGrid::patterns];
        fan.direction = {std::cos(angle), std::sin(angle)};
        fan.reach = far_reach * height * (1 - 0.6F * fraction(0.7548777F));
        fan.rounding = 0.05F + 0.9F * fraction(0.5698403F);
        for (float distance = std::pow(tap_ratio, fraction(0.618034F)); distance < fan.reach;) {
            const glm::ivec2 offset = glm::round(Vec2f(fan.direction.x, -fan.direction.y) * distance);
            // Far from the left edge, so that both sides have an index.
            const int column = pattern % ProbeGrid::period + ProbeGrid::period * grid.rows;
            const auto shift = [&](int side) {
                return grid.index(column + side * offset.x, side * offset.y) - grid.index(column, 0);
            };
            fan.taps.push_back({offset, {shift(-1), shift(1)}, distance});
            distance = std::max(distance * tap_ratio, distance + 1);
        }
    }
}

HWY_INLINE void SkyOcclusion::mark_tap(const ProbePacket& packet, const Tap& tap, float side,
                                       Horizon& horizon) const {
    const glm::ivec2 offset = side > 0 ? tap.offset : -tap.offset;
    const ProbePacket other{packet.column + offset.x, packet.row + offset.y};
    if (!grid_.has(other)) return;
    const int index = horizon.index + tap.shifts[side > 0];
    for (std::size_t i = 0; i < layers_.size(); ++i) {
        const Floats depth = to_lanes(&layers_[i].depths[index]);
        const Vectors towards = grid_.position(other, depth) - horizon.position;
        const Floats up = towards.dot(horizon.up);
        // Most taps lie on the probe's own surface, or behind it.
        const LaneMask rises = depth != 0 && up > horizon.least_rise * tap.distance;
        if (none_of(rises)) continue;
        const Floats across = towards.dot(horizon.across);
        const Floats squared = across * across + up * up;
        const Floats inverse_length = rough_inverse_sqrt(squared + 1e-30F);
        const LaneMask hides =
            rises && up * inverse_length > min_elevation && squared < horizon.reach_squared;
        if (none_of(hides)) continue;
        const Floats far_across = across + horizon.spread_across[side > 0] * tap.distance;
        const Floats far_up = up + horizon.spread_up[side > 0] * tap.distance;
        const Floats far_sine =
            choose(hides && far_up > 0,
                   far_across * rough_inverse_sqrt(far_across * far_across + far_up * far_up), side);
        const Floats sine = choose(hides, across * inverse_length, side);
        horizon.hidden[i] = horizon.hidden[i] | (horizon.bits_before(sine) ^ horizon.bits_before(far_sine));
        if (i > 0)
            horizon.veil_opacity =
                max(horizon.veil_opacity, choose(hides, to_lanes(&layers_[i].opacities[index]), 0));
    }
}

SkyOcclusion::Hidden SkyOcclusion::measure(const ProbeLayer& layer, const ProbePacket& packet) const {
    const int index = grid_.index(packet);
    const Vectors normal = layer.normal_at(index);
    Horizon horizon;
    horizon.index = index;
    horizon.position = layer.origin_at(grid_, packet);
    const Vectors to_camera = grid_.to_camera(horizon.position);
    horizon.facing = abs(normal.dot(to_camera));
    const Floats step = grid_.step * perspective_scale(grid_.scenery, horizon.position.z);
    horizon.least_rise = step * (0.5F * min_elevation);
    const auto hidden_so_far = [&] {
        const auto& [solid, veiled] = horizon.hidden;
        const Floats count = to_floats(bit_counts(solid));
        return layers_.size() == 1
                   ? count
                   : count + (to_floats(bit_counts(solid | veiled)) - count) * horizon.veil_opacity;
    };

    Floats near = 0;
    Floats all = 0;
    Floats total = 1e-6F;
    for (const Fan& fan :
         std::span(fans_).subspan(ProbeGrid::pattern_of(packet) * fans_per_probe, fans_per_probe)) {
        const Vectors sideways(Vec3f(fan.direction, 0));
        const Vectors along = to_camera.cross(sideways).unit().cross(normal);
        const Floats weight = sqrt(along.dot(along)) + 1e-6F;
        horizon.across = along * (1 / weight);
        horizon.up = normal * (1 / weight);
        for (const int side : {0, 1}) {
            const Vectors spread = (sideways * Floats((side > 0 ? 1 : -1) * (tap_ratio - 1)) -
                                    to_camera * Floats(tap_thickness)) *
                                   step;
            horizon.spread_across[side] = spread.dot(horizon.across);
            horizon.spread_up[side] = spread.dot(horizon.up);
        }
        horizon.reach_squared = step * step * (fan.reach * fan.reach);
        horizon.rounding = fan.rounding;
        horizon.hidden = {0, 0};
        horizon.veil_opacity = 0;
        bool is_near = true;
        for (const Tap& tap : fan.taps) {
            if (is_near && tap.distance > near_reach * static_cast<float>(grid_.rows)) {
                near += weight * hidden_so_far();
                is_near = false;
            }
            mark_tap(packet, tap, 1, horizon);
            mark_tap(packet, tap, -1, horizon);
        }
        all += weight * hidden_so_far();
        total += weight;
    }
    const Floats scale = 1 / (total * bits_in_fan);
    const Floats crowd = layer.crowding_at(index) * crowd_sky_occlusion;
    return {crowd + (1 - crowd) * near * scale,
            (1 - crowd) * (all - near) * scale * to_lanes(&layer.far_weights[index])};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
