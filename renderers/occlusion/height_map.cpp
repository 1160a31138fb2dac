#include "renderers/occlusion/height_map.hpp"

#include <cstring>
#include <numbers>

#include "renderers/raster/sample_grid.hpp"

// A ray is marched down from the lamp, halving its height at each step, so that a step's error is a fixed
// share of the shadow's softness. Where it passes beneath something, the map cannot tell what is there, and
// the last surface that it saw is taken to go on.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

HeightMap::HeightMap(glm::ivec2 size, bool has_opacities)
    : texels_{size, Buffer<float>(static_cast<std::size_t>(size.x) * size.y, -far_away)},
      opacities_(has_opacities ? texels_.heights.size() : 0, 0.0F) {}

void HeightMap::set_block(glm::ivec2 corner, const Floats& heights, const Floats& opacities) {
    const auto copy = [&](const Floats& values, Buffer<float>& plane) {
        const Packet<float> each = from_lanes(values);
        for (int row = 0; row < SampleGrid::block.y; ++row)
            std::memcpy(&plane[(corner.y + row) * texels_.size.x + corner.x],
                        &each[row * SampleGrid::block.x], SampleGrid::block.x * sizeof(float));
    };
    copy(heights, texels_.heights);
    if (!opacities_.empty()) copy(opacities, opacities_);
}

HeightMap::Level HeightMap::Level::halved() const {
    const glm::ivec2 half = (size + 1) / 2;
    Level level{half, Buffer<float>(static_cast<std::size_t>(half.x) * half.y)};
    for (int y = 0; y < half.y; ++y) {
        const float* upper = &heights[2 * y * size.x];
        const float* lower = &heights[std::min(2 * y + 1, size.y - 1) * size.x];
        float* row = &level.heights[y * half.x];
        for (int x = 0; x < size.x / 2; ++x)
            row[x] =
                std::max(std::max(upper[2 * x], upper[2 * x + 1]), std::max(lower[2 * x], lower[2 * x + 1]));
        if (size.x % 2 == 1) row[half.x - 1] = std::max(upper[size.x - 1], lower[size.x - 1]);
    }
    return level;
}

HeightMap::Level HeightMap::Level::dilated() const {
    Level level{size, Buffer<float>(heights.size())};
    std::vector<float> columns(size.x + 2, -far_away);
    for (int y = 0; y < size.y; ++y) {
        const auto row = [&](int step) { return &heights[std::clamp(y + step, 0, size.y - 1) * size.x]; };
        const std::array rows{row(-1), row(0), row(1)};
        for (int x = 0; x < size.x; ++x)
            columns[x + 1] = std::max(std::max(rows[0][x], rows[1][x]), rows[2][x]);
        float* wide = &level.heights[y * size.x];
        for (int x = 0; x < size.x; ++x)
            wide[x] = std::max(std::max(columns[x], columns[x + 1]), columns[x + 2]);
    }
    return level;
}

void HeightMap::finish(float spread) {
    spread_ = spread;
    for (Level level = texels_.halved();; level = level.halved()) {
        peaks_.push_back(level.dilated());
        if (level.size == glm::ivec2(1)) break;
    }
}

void HeightMap::attenuate(const LampRays& rays, std::array<Floats, rays_per_probe>& light) const {
    constexpr float slack = std::numbers::sqrt2_v<float>;
    const Vectors& origin = rays.origin;
    const float tallest = hmax(choose(rays.are_live, peaks_.back().heights[0] - origin.z, 0));
    if (!(tallest > 0)) return;
    int top_level = 0;
    while (top_level < 24 && std::ldexp(4 / spread_, top_level) < 2 * slack * tallest) ++top_level;

    std::array<float, rays_per_probe> stagger;
    for (int i = 0; i < rays_per_probe; ++i)
        stagger[i] = 1 - 0.5F * (static_cast<float>(i * 3 % rays_per_probe) + rays.phase) / rays_per_probe;
    std::array<Floats, rays_per_probe> last_seen;  // its height above the origin
    std::array<Floats, rays_per_probe> last_opacity;
    std::array<Floats, rays_per_probe> stopped;
    for (int i = 0; i < rays_per_probe; ++i) last_seen[i] = last_opacity[i] = stopped[i] = 0;
    for (int level = top_level; level >= 0; --level) {
        const auto width = static_cast<float>(2 << level);
        const float top = width / spread_;
        const float lowest = level > 0 ? top / (2 * slack) : 0;
        const Level& peaks = peaks_[std::min<std::size_t>(level, peaks_.size() - 1)];
        const Floats peak = gather(peaks.heights.data(), peaks.index_at(origin.x / width, origin.y / width));
        if (none_of(rays.are_live && peak - origin.z > lowest)) continue;
        for (int i = 0; i < rays_per_probe; ++i) {
            const float height = top * stagger[i];
            const Ints index =
                texels_.index_at(origin.x + rays.leans[i].x * height, origin.y + rays.leans[i].y * height);
            const Floats seen = gather(texels_.heights.data(), index) - origin.z;
            const LaneMask is_known = seen <= height * slack;
            last_seen[i] = choose(is_known, choose(seen > rays.rises[i] * height, seen, 0), last_seen[i]);
            last_opacity[i] =
                opacities_.empty() ? 1 : choose(is_known, gather(opacities_.data(), index), last_opacity[i]);
            stopped[i] = choose(last_seen[i] > (level > 0 ? height / slack : 0),
                                max(stopped[i], last_opacity[i]), stopped[i]);
        }
    }
    for (int i = 0; i < rays_per_probe; ++i) light[i] *= 1 - stopped[i];
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
