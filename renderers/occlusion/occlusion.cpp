#include "renderers/occlusion/occlusion.hpp"

#include "renderers/occlusion/lamp_occlusion.hpp"
#include "renderers/occlusion/sky_occlusion.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Probes would blur the sun's shadow far more than the sun does.
constexpr float min_soft_radius = 0.015F;
constexpr float packed_one = 32767;

/// A point, and how much probes near it count: 0 unless they lie on the same surface.
struct SimilarityTo {
    SimilarityTo(const ProbeGrid& grid, const Vectors& position, const Vectors& own_normal)
        : normal(own_normal),
          per_step(1 / (grid.step * perspective_scale(grid.scenery, position.z))),
          plane(position.dot(normal)) {}

    HWY_INLINE Floats operator()(const Vectors& other_position, const Vectors& other_normal) const {
        const Floats off_plane = abs(other_position.dot(normal) - plane) * per_step;
        return clamped(2 - off_plane, 0, 1) * clamped(3 * other_normal.dot(normal) - 1.5F, 0, 1);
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
    probes_.resize(count * layers.size());
    std::vector<ProbeGrid::Plane> measured;
    while (measured.size() <= lamps.size()) measured.push_back(grid_.new_plane());
    for (std::size_t number = 0; number < layers.size(); ++number) {
        const ProbeLayer& layer = layers[number];
        grid_.for_each_packet([&](const ProbePacket& packet) {
            const int index = grid_.index(packet);
            const LaneMask are_probes = to_lanes(&layer.opacities[index]) > 0;
            if (none_of(are_probes)) return;
            const Floats from_sky = sky.measure(layer, packet);
            choose(are_probes, from_sky, 0).store(&measured[0][index]);
            for (std::size_t i = 0; i < lamps.size(); ++i)
                choose(are_probes, lamps[i].measure(layer, packet, from_sky), 0)
                    .store(&measured[i + 1][index]);
        });
        grid_.for_each_packet(
            [&](const ProbePacket& packet) { smooth(layer, measured, packet, &probes_[number * count]); });
    }
}

void Occlusion::smooth(const ProbeLayer& layer, const std::vector<ProbeGrid::Plane>& measured,
                       const ProbePacket& packet, PackedProbe* probes) const {
    const int own = grid_.index(packet);
    const Floats depth = to_lanes(&layer.depths[own]);
    const Vectors normal = layer.normal_at(own);
    Visibility sums{0, 0, 0, 0};
    Floats total = 1e-6F;
    if (any_of(to_lanes(&layer.opacities[own]) > 0)) {
        const SimilarityTo similarity(grid_, grid_.position(packet, depth), normal);
        // A three by three box filter, applied twice.
        for (int down = -2; down <= 2; ++down) {
            for (int right = -2; right <= 2; ++right) {
                const ProbePacket other{packet.column + right, packet.row + down};
                if (!grid_.has(other)) continue;
                const int index = grid_.index(other);
                const Floats weight =
                    static_cast<float>((3 - std::abs(right)) * (3 - std::abs(down))) *
                    similarity(grid_.position(other, to_lanes(&layer.depths[index])), layer.normal_at(index));
                for (std::size_t channel = 0; channel < measured.size(); ++channel)
                    sums[channel] += weight * to_lanes(&measured[channel][index]);
                total += weight;
            }
        }
    }
    const auto level = [&](int channel) {
        return truncated(clamped(sums[channel] / total, 0, 1) * packed_one);
    };
    const std::array words{from_lanes(to_bits(depth)), from_lanes(packed(normal)),
                           from_lanes(level(0) | level(1) << 16), from_lanes(level(2) | level(3) << 16)};
    for (int lane = 0, column = packet.column; lane < packet_size && column < grid_.columns;
         ++lane, column += ProbeGrid::period)
        probes[packet.row * grid_.columns + column] = {words[0][lane], words[1][lane], words[2][lane],
                                                       words[3][lane]};
}

Occlusion::Visibility Occlusion::visibility(const Floats& xs, const Floats& ys,
                                            const SurfaceHits& points) const {
    struct ProbeInterval {
        std::array<Floats, 2> ends;
        std::array<Floats, 2> weights;
    };
    const auto interval_of = [&](const Floats& pixels, int count) {
        const Floats place = pixels * (1 / static_cast<float>(grid_.spacing)) - 0.5F;
        const Floats before = floor(place);
        const auto last = static_cast<float>(count - 1);
        return ProbeInterval{{clamped(before, 0, last), clamped(before + 1, 0, last)},
                             {1.03F - (place - before), 0.03F + (place - before)}};
    };
    const ProbeInterval across = interval_of(xs, grid_.columns);
    const ProbeInterval down = interval_of(ys, grid_.rows);
    const SimilarityTo similarity(grid_, points.position, points.normal);
    const Floats first_row = points.is_veil * static_cast<float>(grid_.rows);
    const bool has_four_channels = wide_lamps_.size() > 1;
    Visibility sums{0, 0, 0, 0};
    Floats total = 0;
    for (int j = 0; j < 2; ++j) {
        const Ints row = truncated(down.ends[j] + first_row) * grid_.columns;
        for (int i = 0; i < 2; ++i) {
            const auto [depth, normal, first, second] =
                gather_words(probes_.data(), from_lanes(row + truncated(across.ends[i])));
            // Where no probe is on the same surface, as in a crack, the small constant makes all four count.
            const Floats weight =
                across.weights[i] * down.weights[j] *
                (similarity(grid_.position(across.ends[i], down.ends[j], depth), unpacked(to_bits(normal))) +
                 0.001F);
            total += weight;
            sums[0] += weight * to_floats(to_bits(first) & 0xFFFF);
            sums[1] += weight * to_floats(to_bits(first) >> 16);
            if (!has_four_channels) continue;
            sums[2] += weight * to_floats(to_bits(second) & 0xFFFF);
            sums[3] += weight * to_floats(to_bits(second) >> 16);
        }
    }
    const Floats scale = 1 / (total * packed_one);
    return {1 - sums[0] * scale, 1 - sums[1] * scale, 1 - sums[2] * scale, 1 - sums[3] * scale};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
