#include "renderers/volumes/volume_layer.hpp"

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "renderers/volumes/volume_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// Nodes are two pixels apart if every voxel is so many pixels wide, and otherwise one.
constexpr double min_voxel_pixels = 1.4;
/// The largest fourth difference that counts as smooth. A curve that passes is missed by one level of 255,
/// and a step by less than those that the picture leaves jagged.
constexpr float max_roughness = 40.0F / 255;
/// So many nodes on each side serve only as neighbours.
constexpr int node_border = 3;
constexpr glm::ivec2 node_block{4, packet_size / 4};

/// Catmull and Rom's cubic between the middle two of four values.
HWY_INLINE Floats cubic(const std::array<Floats, 4>& values, const Floats& x) {
    const auto& [a, b, c, d] = values;
    return b + 0.5F * x * (c - a + x * (2 * a - 5 * b + 4 * c - d + x * (3 * (b - c) + d - a)));
}

}  // namespace

VolumeLayer::VolumeLayer(const Surfaces& surfaces, const VolumeMarcher& marcher) : marcher_(marcher) {
    if (marcher.empty() || surfaces.world.traces_every_ray) return;
    place_nodes(surfaces.scenery);
    if (counts_.x == 0) return;
    // With room to read a packet from the last.
    const std::size_t size = static_cast<std::size_t>(counts_.x) * counts_.y + packet_size;
    for (Plane& channel : channels_) channel.assign(size, 0.0F);
    Plane firsts(size, far_away);
    Plane lasts(size, -far_away);
    march_nodes(surfaces, firsts, lasts);
    find_spans(firsts, lasts);
}

void VolumeLayer::place_nodes(const Scenery& scenery) {
    const Vec2 picture(scenery.centre * 2.0F);
    Bounds covered;
    double voxel_pixels = infinity;
    for (const PlacedVolume& volume : marcher_.volumes.all()) {
        const Mat4 from_voxels = glm::inverse(Mat4(volume.to_voxels));
        double farthest = 0;
        for (const Vec3& corner : volume.grid->box.corners()) {
            const Vec3 point = transform_point(from_voxels, corner);
            const double scale = scenery.perspective_scale(point.z);
            farthest = std::max(farthest, scale);
            covered.add(scale > 1e-6
                            ? Bounds{Vec3(scenery.project(point), 0), Vec3(scenery.project(point), 0)}
                            : Bounds{Vec3(0), Vec3(picture, 0)});
        }
        const double voxel = std::cbrt(std::abs(glm::determinant(from_voxels)));
        voxel_pixels = std::min(voxel_pixels, voxel / (scenery.pixel_size * farthest));
    }
    spacing_ = voxel_pixels >= min_voxel_pixels ? 2 : 1;
    const Vec2 low = glm::floor(glm::max(Vec2(covered.low), 0.0) / double{spacing_});
    const Vec2 high = glm::ceil(glm::min(Vec2(covered.high), picture) / double{spacing_});
    if (!(low.x < high.x && low.y < high.y)) return;
    corner_ = (Vec2f(low) - static_cast<float>(node_border)) * spacing_ + 0.5F;
    counts_ = (glm::ivec2(high - low) + 2 * node_border + node_block) / node_block * node_block;
}

void VolumeLayer::march_nodes(const Surfaces& surfaces, Plane& firsts, Plane& lasts) {
    for_each_index(counts_.y / node_block.y, [&](std::size_t strip) {
        check_interrupt();
        const int row = static_cast<int>(strip) * node_block.y;
        const Floats ys = to_floats((lane_numbers() >> 2) + row) * spacing_ + corner_.y;
        for (int column = 0; column < counts_.x; column += node_block.x) {
            const Floats xs = to_floats((lane_numbers() & 3) + column) * spacing_ + corner_.x;
            const VolumeSamples seen = marcher_.march(surfaces.camera_rays(xs, ys));
            if (none_of(seen.opacity > 0)) continue;
            const auto store = [&](const Floats& values, Plane& plane) {
                const Packet<float> each = from_lanes(values);
                for (int y = 0; y < node_block.y; ++y)
                    std::copy_n(&each[y * node_block.x], node_block.x,
                                &plane[(row + y) * counts_.x + column]);
            };
            for (int i = 0; i < 3; ++i) store(seen.color[i], channels_[i]);
            store(seen.opacity, channels_[3]);
            store(seen.first, firsts);
            store(seen.last, lasts);
        }
    });
}

LaneMask VolumeLayer::are_rough(std::size_t node) const {
    Floats roughness = 0;
    for (const std::size_t stride : {std::size_t{1}, static_cast<std::size_t>(counts_.x)}) {
        // It is judged as the eye would, over black and over white.
        for (int i = 0; i < 6; ++i) {
            const auto level = [&](std::size_t tap) {
                const std::size_t at = node + tap * stride - 2 * stride;
                const Floats light =
                    to_lanes(&channels_[i % 3][at]) + (i < 3 ? 0 : 1 - to_lanes(&channels_[3][at]));
                return sqrt(light + 0.01F);
            };
            roughness = max(roughness, abs(level(0) + level(4) - 4 * (level(1) + level(3)) + 6 * level(2)));
        }
    }
    return roughness > max_roughness;
}

void VolumeLayer::find_spans(const Plane& firsts, const Plane& lasts) {
    const auto width = static_cast<std::size_t>(counts_.x);
    // Each row is done apart, so a packet must not run on into the next.
    const auto for_each_packet = [&](const auto& work) {
        for_each_index(counts_.y - 4, [&](std::size_t row) {
            for (std::size_t x = 2; x + 2 < width; x += packet_size)
                work((row + 2) * width + x, std::min<std::size_t>(packet_size, width - 2 - x));
        });
    };
    const auto store = [](const Floats& values, std::size_t count, float* to) {
        std::copy_n(from_lanes(values).begin(), count, to);
    };
    span_starts_.assign(firsts.size(), far_away);
    span_ends_.assign(firsts.size(), -far_away);
    Plane rough(firsts.size(), 0.0F);
    for_each_packet([&](std::size_t node, std::size_t count) {
        Floats start = far_away;
        Floats end = -far_away;
        for (std::size_t i = 0; i < 16; ++i) {
            const std::size_t other = node - width - 1 + i / 4 * width + i % 4;
            start = min(start, to_lanes(&firsts[other]));
            end = max(end, to_lanes(&lasts[other]));
        }
        if (none_of(start <= end)) return;
        store(start, count, &span_starts_[node]);
        store(end, count, &span_ends_[node]);
        store(choose(are_rough(node), 1, 0), count, &rough[node]);
    });
    for_each_packet([&](std::size_t node, std::size_t count) {
        const LaneMask lanes = to_lanes(&rough[node]) + to_lanes(&rough[node + 1]) +
                                   to_lanes(&rough[node + width]) + to_lanes(&rough[node + width + 1]) >
                               0;
        for (unsigned rest = bits_of(lanes) & ((1U << count) - 1); rest != 0; rest &= rest - 1)
            span_ends_[node + std::countr_zero(rest)] = 2 * far_away;
    });
}

VolumeSamples VolumeLayer::look_up(const Floats& xs, const Floats& ys, const Rays& rays) const {
    if (counts_.x == 0) return marcher_.march(rays);
    const Floats right = (xs - corner_.x) * (1 / spacing_);
    const Floats down = (ys - corner_.y) * (1 / spacing_);
    const Floats column = floor(right);
    const Floats row = floor(down);
    // Beyond the nodes there is no volume, or no picture.
    const LaneMask are_covered = rays.live() && column >= 2 && row >= 2 &&
                                 column < static_cast<float>(counts_.x - 3) &&
                                 row < static_cast<float>(counts_.y - 3);
    if (none_of(are_covered)) return {};
    const Ints first = choose(are_covered, truncated(row - 1) * counts_.x + truncated(column - 1), Ints(0));
    const Packet<std::uint32_t> nodes = from_lanes(first);
    const Floats start = gather_words(&span_starts_[counts_.x + 1], nodes)[0];
    const Floats end = gather_words(&span_ends_[counts_.x + 1], nodes)[0];
    const LaneMask are_known = rays.near <= start && rays.far >= end;
    VolumeSamples seen;
    if (any_of(are_covered && !are_known))
        seen = marcher_.march({rays.origin, rays.direction, rays.near,
                               choose(are_covered && !are_known, rays.far, -2 * far_away)});
    const LaneMask lanes = are_covered && are_known && start <= end;
    if (none_of(lanes)) return seen;
    const auto interpolated = [&](const Plane& plane) {
        std::array<Floats, 4> rows;
        for (int y = 0; y < 4; ++y)
            rows[y] = cubic(gather_words(&plane[y * counts_.x], nodes), right - column);
        return clamped(cubic(rows, down - row), 0, 1);
    };
    seen.opacity = choose(lanes, interpolated(channels_[3]), seen.opacity);
    const Vectors color(interpolated(channels_[0]), interpolated(channels_[1]), interpolated(channels_[2]));
    seen.color = choose(lanes, min(color, Vectors::all(seen.opacity)), seen.color);
    return seen;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
