#include "renderers/blur/reprojection.hpp"

#include "renderers/raster/sample_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// How far from a hole its filling is looked for.
constexpr int max_margin = 16;

/// The least and the most that the samples of a patch shift in a pass, in pixels.
std::array<Vec2f, 2> shift_bounds(const SamplePatch& patch, float time, Vec2f lens) {
    const Vec2f slow = time * Vec2f(patch.least_shift);
    const Vec2f fast = time * Vec2f(patch.most_shift);
    const Vec2f near = lens * patch.least_shift.z;
    const Vec2f far = lens * patch.most_shift.z;
    return {glm::min(slow, fast) + glm::min(near, far), glm::max(slow, fast) + glm::max(near, far)};
}

/// The nearest sample in each pixel of a tile and of a margin round it.
class KeyBuffer {
public:
    void clear(glm::ivec2 size, int margin) {
        size_ = size;
        margin_ = margin;
        for (int y = -margin; y < size.y + margin; ++y)
            std::fill_n(&keys_[index_of(-margin, y)], TileLight::side + 2 * margin, 0);
    }

    /// `corner` is the patch's, from the tile's.
    void add(const SamplePatch& patch, glm::ivec2 corner, const ReprojectionPass& pass, Vec2f in_pixel) {
        const auto [least, most] = shift_bounds(patch, pass.time, pass.lens);
        const Vec2f start = Vec2f(corner + border) + in_pixel;
        const glm::ivec2 low = glm::floor(start + least);
        const glm::ivec2 high = glm::floor(start + most);
        if (glm::any(glm::lessThanEqual(high + SamplePatch::side, border - margin_)) ||
            glm::any(glm::greaterThanEqual(low, border + size_ + margin_)))
            return;
        if (low == high) {
            add_rows(patch.packets.first(patch.plain_count), low);
        } else {
            add(patch.packets.first(patch.plain_count), start, pass);
        }
        add(patch.edge_packets(pass.sample), start, pass);
    }

    SampleKeys at(int x, int y) const { return SampleKeys::load(&keys_[index_of(x, y)]); }

    /// Fills holes with the farthest of the samples next to them. That closes the cracks in a surface that
    /// has stretched, and continues the background into what has been uncovered.
    SampleKeys filled(int x, int y, SampleKeys keys) const {
        LaneMask are_open = keys.are_empty() && lane_numbers() < size_.x - x;
        search(index_of(x, y), {-1, 1, -columns, columns}, keys, are_open);
        search(index_of(x, y), {-columns - 1, columns + 1, 1 - columns, columns - 1}, keys, are_open);
        return keys;
    }

private:
    /// Samples that land beyond the margin go to a border that is never read.
    static constexpr glm::ivec2 border{max_margin + SamplePatch::side, max_margin + 1};
    static constexpr int columns = TileLight::side + 2 * border.x + 8;
    static constexpr int rows = TileLight::side + 2 * border.y;

    static int index_of(int x, int y) { return (y + border.y) * columns + x + border.x; }

    /// Looks along two pairs of opposite ways, until a hole is closed by samples on both sides.
    HWY_INLINE void search(int index, const std::array<int, 4>& ways, SampleKeys& keys,
                           LaneMask& are_open) const {
        std::array<LaneMask, 4> are_met{LaneMask(false), LaneMask(false), LaneMask(false), LaneMask(false)};
        for (int step = 1; step <= margin_ && any_of(are_open);
             step = step < margin_ ? std::min(step + 1 + step / 4, margin_) : step + 1) {
            for (int way = 0; way < 4; ++way) {
                const SampleKeys other = SampleKeys::load(&keys_[index + ways[way] * step]);
                const LaneMask are_new = are_open && !are_met[way] && !other.are_empty();
                keys = choose(are_new && (keys.are_empty() || other.upper < keys.upper), other, keys);
                are_met[way] = are_met[way] || are_new;
            }
            are_open = are_open && !(are_met[0] && are_met[1]) && !(are_met[2] && are_met[3]);
        }
    }

    HWY_INLINE void add(std::span<const SamplePacket> packets, Vec2f start, const ReprojectionPass& pass) {
        const float time = pass.time * shift_unit;
        const Vec2f lens = pass.lens * shift_unit;
        const auto top = static_cast<float>(border.y - margin_);
        const auto bottom = static_cast<float>(border.y + size_.y + margin_);
        for (const SamplePacket& packet : packets) {
            const Floats parallax = packet.parallax();
            const Floats ys = packet.row() + start.y + packet.down() * time + parallax * lens.y;
            if (none_of(ys >= top && ys < bottom)) continue;
            const Floats xs = packet.column() + start.x + packet.right() * time + parallax * lens.x;
            const Ints indices =
                truncated(min(max(ys, 0), rows - 1)) * columns + truncated(min(max(xs, 0), columns - 1));
            const Packet<std::uint32_t> each = from_lanes(indices);
            if (all_of(indices - lane_numbers() == static_cast<int>(each[0]))) {
                keep_nearer(&keys_[each[0]], packet.keys.data());
                continue;
            }
#pragma GCC unroll 16
            for (int lane = 0; lane < packet_size; ++lane)
                keys_[each[lane]] = std::max(keys_[each[lane]], packet.keys[lane]);
        }
    }

    /// For plain pixels that all shift alike, as most do.
    HWY_INLINE void add_rows(std::span<const SamplePacket> packets, glm::ivec2 start) {
        for (const SamplePacket& packet : packets) {
            const glm::ivec2 at = start + packet.first_place();
            if (at.y >= 0 && at.y < rows) keep_nearer(&keys_[at.y * columns + at.x], packet.keys.data());
        }
    }

    static HWY_INLINE void keep_nearer(std::uint64_t* kept, const std::uint64_t* keys) {
        const hn::ScalableTag<std::uint64_t> tag;
        for (std::size_t i = 0; i < packet_size; i += hn::MaxLanes(tag))
            hn::StoreU(hn::Max(hn::LoadU(tag, kept + i), hn::LoadU(tag, keys + i)), tag, kept + i);
    }

    alignas(64) std::array<std::uint64_t, static_cast<std::size_t>(columns) * rows> keys_{};
    glm::ivec2 size_{0};
    int margin_ = 0;
};

HWY_INLINE void add_to(float* sums, const Floats& more) {
    (to_lanes(sums) + more).store(sums);
}

/// Adds one pass to sums of squared roots and of alpha's levels.
HWY_NOINLINE void add_pass(const KeyBuffer& buffer, const Image& image, glm::ivec2 corner, glm::ivec2 size,
                           TileLight& sums, TileLight::Plane* guessed) {
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; x += packet_size) {
            const int index = y * TileLight::side + x;
            SampleKeys keys = buffer.at(x, y);
            if (any_of(keys.are_empty())) {
                if (guessed != nullptr) add_to(&(*guessed)[index], choose(keys.are_empty(), 1, 0));
                keys = buffer.filled(x, y, keys);
                if (any_of(keys.are_empty())) {
                    const Ints bytes = load_pixels(image, corner.x + x, corner.y + y, size.x - x);
                    keys = choose(
                        keys.are_empty(),
                        SampleKeys::of_roots(roots_of_pixels(bytes), SampleKeys::depth_bits(1, far_away)),
                        keys);
                }
            }
            for (int i = 0; i < 3; ++i) add_to(&sums.channels[i][index], keys.root(i) * keys.root(i));
            add_to(&sums.channels[3][index], keys.alpha());
            min(to_lanes(&sums.softness[index]), keys.softness()).store(&sums.softness[index]);
        }
    }
}

void scale_plane(TileLight::Plane& plane, float factor) {
    for (float& value : plane) value *= factor;
}

}  // namespace

int sample_number(int pass) {
    const int turn = pass % (2 * pixel_samples);
    return std::min(turn, 2 * pixel_samples - 1 - turn) * 3 % pixel_samples;
}

Vec2f sample_position(int number) {
    static const SampleGrid grid(Size{}, Quality::standard);
    return Vec2f(grid.xs[number], grid.ys[number]) * grid.cell;
}

bool TileGrid::are_alike(int tile, const Image& one, const Image& other) const {
    const glm::ivec2 corner = corner_of(tile);
    const glm::ivec2 own = size_of(tile);
    for (int y = corner.y; y < corner.y + own.y; ++y) {
        if (std::memcmp(one.pixel(corner.x, y), other.pixel(corner.x, y), own.x * Image::channels) != 0)
            return false;
    }
    return true;
}

Reprojection::Reprojection(const Image& image, const SampleRecording& recording,
                           std::span<const ReprojectionPass> passes)
    : grid(image.size), image_(image), tiles_(grid.count()) {
    // A patch matters where it was, too, since it leaves a hole there.
    Vec3f low(0);
    Vec3f high(0);
    for (const ReprojectionPass& pass : passes) {
        low = glm::min(low, Vec3f(pass.lens, pass.time));
        high = glm::max(high, Vec3f(pass.lens, pass.time));
    }
    for (const SampleRecording::Tile& recorded : recording.tiles) {
        for (const SamplePatch& patch : recorded.patches) {
            Vec2f least(0);
            Vec2f most(0);
            for (int corner = 0; corner < 4; ++corner) {
                const auto bounds =
                    shift_bounds(patch, corner < 2 ? low.z : high.z, corner % 2 == 0 ? low : high);
                least = glm::min(least, bounds[0]);
                most = glm::max(most, bounds[1]);
            }
            add_patch(patch, Vec2f(patch.corner) + least, Vec2f(patch.corner + SamplePatch::side) + most);
        }
    }
    for (Tile& tile : tiles_) {
        const Vec3f shift = glm::max(-tile.bounds.least_shift, tile.bounds.most_shift);
        const glm::vec4 range = tile.bounds.brightest - tile.bounds.darkest;
        tile.surroundings = {glm::length(Vec2f(shift)), shift.z,
                             std::max({range.r, range.g, range.b, range.a})};
    }
}

void Reprojection::add_patch(const SamplePatch& patch, Vec2f least, Vec2f most) {
    const auto tile_at = [&](Vec2f pixel) {
        return glm::clamp(glm::ivec2(pixel), glm::ivec2(0), grid.size - 1) / TileLight::side;
    };
    const glm::ivec2 first = tile_at(least - float{max_margin});
    const glm::ivec2 last = tile_at(most + float{max_margin});
    const glm::ivec2 first_reached = tile_at(least);
    const glm::ivec2 last_reached = tile_at(glm::ceil(most) - 1.0F);
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            Tile& tile = tiles_[y * grid.counts.x + x];
            tile.patches.push_back(&patch);
            if (glm::clamp({x, y}, first_reached, last_reached) != glm::ivec2(x, y)) continue;
            tile.bounds.least_shift = glm::min(tile.bounds.least_shift, patch.least_shift);
            tile.bounds.most_shift = glm::max(tile.bounds.most_shift, patch.most_shift);
            tile.bounds.darkest = glm::min(tile.bounds.darkest, patch.darkest);
            tile.bounds.brightest = glm::max(tile.bounds.brightest, patch.brightest);
        }
    }
}

void Reprojection::draw(int tile, std::span<const ReprojectionPass> passes, TileLight& light,
                        TileLight::Plane* guessed) const {
    const glm::ivec2 corner = grid.corner_of(tile);
    const glm::ivec2 size = grid.size_of(tile);
    light.channels = {};
    light.softness.fill(std::min(tiles_[tile].surroundings.parallax, float{SampleKeys::max_softness}));
    if (guessed != nullptr) guessed->fill(0);
    const auto buffer = std::make_unique<KeyBuffer>();
    for (const ReprojectionPass& pass : passes) {
        // No hole is wider than the shifts differ, unless it is at the edge of the frame.
        const auto [least, most] = shift_bounds(tiles_[tile].bounds, pass.time, pass.lens);
        const Vec2f widest = glm::max(most, 0.0F) - glm::min(least, 0.0F);
        buffer->clear(size, std::min(static_cast<int>(std::max(widest.x, widest.y)) + 2, max_margin));
        const Vec2f in_pixel = sample_position(pass.sample);
        for (const SamplePatch* patch : tiles_[tile].patches)
            buffer->add(*patch, patch->corner - corner, pass, in_pixel);
        add_pass(*buffer, image_, corner, size, light, guessed);
    }
    const float weight = 1 / static_cast<float>(passes.size());
    for (int i = 0; i < 4; ++i)
        scale_plane(light.channels[i], weight / (i < 3 ? SampleKeys::max_root * SampleKeys::max_root : 255));
    if (guessed != nullptr) scale_plane(*guessed, weight);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
