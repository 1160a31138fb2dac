#include "renderers/occlusion/occlusion.hpp"

#include "renderers/occlusion/grains.hpp"
#include "renderers/occlusion/lamp_occlusion.hpp"
#include "renderers/occlusion/sky_occlusion.hpp"
#include "renderers/raster/eights.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Probes would blur the sun's shadow far more than the sun does.
constexpr float min_soft_radius = 0.015F;
constexpr float packed_one = 32767;

/// A point, and how much probes near it count: 0 unless they lie on the same surface.
struct SimilarityTo {
    SimilarityTo(const ProbeGrid& grid, const Vectors& position, const Vectors& own_normal,
                 const Floats& roughness)
        : normal(own_normal),
          per_step(1 / (grid.step * perspective_scale(grid.scenery, position.z) + roughness)),
          plane(position.dot(normal)) {}

    HWY_INLINE Floats operator()(const Vectors& other_position, const Vectors& other_normal) const {
        const Floats off_plane = abs(other_position.dot(normal) - plane) * per_step;
        return min(max(2 - off_plane, 0), 1) * min(max(3 * other_normal.dot(normal) - 1.5F, 0), 1);
    }

    Vectors normal;
    Floats per_step;
    Floats plane;
};

Ints packed(const Vectors& normal) {
    const auto bits = [](const Floats& component) { return truncated(floor(component * 511 + 0.5F)) & 1023; };
    return bits(normal.x) << 22 | bits(normal.y) << 12 | bits(normal.z) << 2;
}

HWY_INLINE Vectors unpacked(const Ints& bits) {
    return Vectors(to_floats(bits), to_floats(bits << 10), to_floats(bits << 20)) * Floats(0x1p-31F);
}

/// Means over the probes on the same surface, by a three by three box filter applied twice. The probes that
/// it reads are `Stride` apart.
template <int Stride>
Occlusion::Visibility smoothed(const ProbeGrid& grid, const ProbeLayer& layer,
                               std::span<const ProbeGrid::Plane> planes, const ProbePacket& packet) {
    const int own = grid.index(packet);
    const SimilarityTo similarity(grid, grid.position(packet, to_lanes(&layer.depths[own])),
                                  layer.normal_at(own), layer.lift_at(own));
    Occlusion::Visibility sums{0, 0, 0, 0};
    Floats total = 1e-6F;
    for (int right = -2; right <= 2; ++right) {
        for (int down = -2; down <= 2; ++down) {
            const ProbePacket other{packet.column + Stride * right, packet.row + Stride * down};
            if (!grid.has(other)) continue;
            const int index = grid.index(other);
            const Floats weight =
                static_cast<float>((3 - std::abs(right)) * (3 - std::abs(down))) *
                similarity(grid.position(other, to_lanes(&layer.depths[index])), layer.normal_at(index));
            sums[0] += weight * to_lanes(&planes[0][index]);
            if (planes.size() > 1) sums[1] += weight * to_lanes(&planes[1][index]);
            if (planes.size() > 2) sums[2] += weight * to_lanes(&planes[2][index]);
            if (planes.size() > 3) sums[3] += weight * to_lanes(&planes[3][index]);
            total += weight;
        }
    }
    for (Floats& sum : sums) sum = clamped(sum / total, 0, 1);
    return sums;
}

/// The studio's lamps shine along the view, and so into every pocket that can be seen. For those to look
/// deep, all its light fades faster than the sky does. Slight occlusion stays as it is.
void deepen(Occlusion::Visibility& occlusion, const Floats& strength) {
    const Floats lost = strength * occlusion[0] * min(2.5F * occlusion[0], 1);
    for (Floats& channel : occlusion) channel += (1 - channel) * lost;
}

}  // namespace

Occlusion::Occlusion(const Surfaces& surfaces) : grid_(surfaces.scenery) {
    const std::vector<ProbeLayer> layers = place_probes(surfaces, grid_);
    const SkyOcclusion sky(grid_, layers);
    std::vector<LampOcclusion> lamps;
    for (std::size_t i = 0; i < surfaces.scenery.lamps.size() && wide_lamps_.size() < channels - 1; ++i) {
        const Lamp& lamp = surfaces.scenery.lamps[i];
        if (lamp.is_fill || lamp.radius <= (lamp.kind == LightKind::distant ? min_soft_radius : 0)) continue;
        wide_lamps_.push_back(i);
        lamps.emplace_back(surfaces, lamp, grid_, layers);
    }

    const std::size_t count = static_cast<std::size_t>(grid_.columns) * grid_.rows;
    std::vector<ProbeGrid::Plane> measured;
    while (measured.size() <= lamps.size()) measured.push_back(grid_.new_plane());
    ProbeGrid::Plane from_afar = grid_.new_plane();
    for (const ProbeLayer& layer : layers) {
        const auto for_each_packet = [&](const auto& work) {
            grid_.for_each_packet([&](const ProbePacket& packet) {
                const int index = grid_.index(packet);
                if (any_of(to_lanes(&layer.opacities[index]) > 0)) work(packet, index);
            });
        };
        for_each_packet([&](const ProbePacket& packet, int index) {
            const auto store = [&](const Floats& values, ProbeGrid::Plane& plane) {
                choose(to_lanes(&layer.opacities[index]) > 0, values, 0).store(&plane[index]);
            };
            const auto [near, far] = sky.measure(layer, packet);
            store(near, measured[0]);
            store(far, from_afar);
            for (std::size_t i = 0; i < lamps.size(); ++i)
                store(lamps[i].measure(layer, packet, near + far), measured[i + 1]);
        });
        // A thin thing far off is met by few taps, and would leave streaks.
        for_each_packet([&](const ProbePacket& packet, int index) {
            const Floats far = smoothed<ProbeGrid::period>(grid_, layer, {&from_afar, 1}, packet)[0];
            (to_lanes(&measured[0][index]) + far).store(&measured[0][index]);
        });
        PackedLayer& packed_layer = layers_.emplace_back(2 + (measured.size() + 1) / 2);
        for (Buffer<float>& plane : packed_layer) plane.assign(count + 8, 0.0F);
        for_each_packet(
            [&](const ProbePacket& packet, int) { smooth(layer, measured, packet, packed_layer); });
    }
}

void Occlusion::smooth(const ProbeLayer& layer, const std::vector<ProbeGrid::Plane>& measured,
                       const ProbePacket& packet, PackedLayer& packed_layer) const {
    const int own = grid_.index(packet);
    const Floats depth = to_lanes(&layer.depths[own]);
    const Vectors normal = layer.normal_at(own);
    Visibility sums = smoothed<1>(grid_, layer, measured, packet);
    if (grid_.scenery.shot.studio_lights) deepen(sums, to_lanes(&layer.far_weights[own]));
    const auto level = [&](int channel) { return truncated(sums[channel] * packed_one); };
    const std::array words{from_lanes(depth), from_lanes(from_bits(packed(normal))),
                           from_lanes(from_bits(level(0) | level(1) << 16)),
                           from_lanes(from_bits(level(2) | level(3) << 16))};
    const int count = std::min(packet_size, (grid_.columns - packet.column - 1) / ProbeGrid::period + 1);
    for (std::size_t word = 0; word < packed_layer.size(); ++word) {
        float* first = &packed_layer[word][packet.row * grid_.columns + packet.column];
        for (int lane = 0; lane < count; ++lane) first[lane * ProbeGrid::period] = words[word][lane];
    }
}

Occlusion::Visibility Occlusion::interpolate(const PackedLayer& layer, const Floats& xs, const Floats& ys,
                                             const SurfaceHits& points) const {
    // Each eight lanes read eight probes in each of two rows.
    const float per_pixel = 1 / static_cast<float>(grid_.spacing);
    const Packet<float> each_x = from_lanes(xs);
    const Packet<float> each_y = from_lanes(ys);
    std::array<int, eights_in_packet> lefts;
    std::array<int, eights_in_packet> tops;
    for (int i = 0; i < eights_in_packet; ++i) {
        const auto probe_before = [&](float pixels, int count) {
            const float middle = static_cast<float>(static_cast<int>(pixels)) + 0.5F;
            return std::clamp(static_cast<int>(middle * per_pixel - 0.5F), 0, count - 1);
        };
        lefts[i] = probe_before(each_x[8 * i], grid_.columns);
        tops[i] = probe_before(each_y[8 * i], grid_.rows);
    }
    const Floats left = to_floats(eightfold<Ints>(lefts.data()));
    const Floats top = to_floats(eightfold<Ints>(tops.data()));
    const Floats room = min(static_cast<float>(grid_.columns - 1) - left, 7);
    const Floats across = min(max(xs * per_pixel - 0.5F - left, 0), room);
    const Floats before = floor(across);
    const std::array columns{before, min(before + 1, room)};
    const std::array picks{truncated(columns[0]), truncated(columns[1])};
    const Floats down = clamped(ys * per_pixel - 0.5F - top, 0, 1);

    const Floats share = graininess(grid_, points);
    const SimilarityTo similarity(
        grid_, points.position,
        any_of(share > 0) ? points.normal.mixed(points.view_direction, share) : points.normal,
        share * points.particle_radius * grain_lift);
    Visibility sums{0, 0, 0, 0};
    Floats total = 0;
    Floats beneath = far_away;
    for (int j = 0; j < 2; ++j) {
        const auto read = [&](int word) {
            return load_eights<Floats>([&](int i) {
                return &layer[word][std::min(tops[i] + j, grid_.rows - 1) * grid_.columns + lefts[i]];
            });
        };
        const std::array words{read(0), read(1), read(2)};
        for (int i = 0; i < 2; ++i) {
            const Vectors position = grid_.position(left + columns[i], top + static_cast<float>(j),
                                                    pick_in_eights(words[0], picks[i]));
            const Vectors normal = unpacked(to_bits(pick_in_eights(words[1], picks[i])));
            // Where no probe is on the same surface, as in a crack, the small constants make all four count.
            const Floats weight = (i == 0 ? 1.03F - (across - before) : 0.03F + (across - before)) *
                                  (j == 0 ? 1.03F - down : 0.03F + down) *
                                  (similarity(position, normal) + 0.001F);
            total += weight;
            beneath = min(beneath, (position - points.position).dot(normal));
            const auto add_two = [&](int channel, const Floats& word) {
                const Ints levels = to_bits(pick_in_eights(word, picks[i]));
                sums[channel] += weight * to_floats(levels & 0xFFFF);
                sums[channel + 1] += weight * to_floats(levels >> 16);
            };
            add_two(0, words[2]);
            if (layer.size() > 3) add_two(2, read(3));
        }
    }
    const Floats scale = 1 / (total * packed_one);
    Visibility open;
    for (int channel = 0; channel < channels; ++channel) open[channel] = 1 - sums[channel] * scale;
    if (any_of(share > 0)) add_grain_detail(grid_, points, share, beneath, open);
    return open;
}

Occlusion::Visibility Occlusion::visibility(const Floats& xs, const Floats& ys,
                                            const SurfaceHits& points) const {
    const LaneMask are_veils = points.is_veil > 0;
    Visibility open = interpolate(any_of(are_veils) ? layers_.back() : layers_.front(), xs, ys, points);
    if (none_of(are_veils) || none_of(!are_veils && points.opacity > 0)) return open;
    const Visibility of_solids = interpolate(layers_.front(), xs, ys, points);
    for (int channel = 0; channel < channels; ++channel)
        open[channel] = choose(are_veils, open[channel], of_solids[channel]);
    return open;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
