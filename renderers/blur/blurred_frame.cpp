#include "renderers/blur/blurred_frame.hpp"

#include "base/for_each_index.hpp"
#include "renderers/shading/pixel_bytes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

constexpr int tile_side = TileLight::side;
constexpr int max_gap = 16;

/// A tile with a border from its neighbours: the four channels, and then the gaps.
struct alignas(64) BorderedTile {
    static constexpr int side = tile_side + 2 * max_gap;
    static int index_of(int x, int y) { return (y + max_gap) * side + x + max_gap; }

    /// Copies what lies within `reach` of the tile from another, whose corner is at `corner`.
    void copy(const TileLight& light, glm::ivec2 corner, glm::ivec2 size, int reach) {
        const glm::ivec2 first = glm::max(corner, -reach);
        const glm::ivec2 end = glm::min(corner + size, tile_side + reach);
        for (int i = 0; i < 5 && first.x < end.x; ++i) {
            const TileLight::Plane& from = i < 4 ? light.channels[i] : light.softness;
            for (int y = first.y; y < end.y; ++y)
                std::copy_n(&from[(y - corner.y) * tile_side + first.x - corner.x], end.x - first.x,
                            &planes[i][index_of(first.x, y)]);
        }
    }

    /// A tent filter along one axis, on which pixels are `step` apart. Two pixels exchange light as the
    /// sharper allows, so none is lost and what is in focus neither gives nor takes any.
    HWY_INLINE Channels filtered(int index, int step) const {
        const Floats own_gap = to_lanes(&planes[4][index]);
        const Channels own{to_lanes(&planes[0][index]), to_lanes(&planes[1][index]),
                           to_lanes(&planes[2][index]), to_lanes(&planes[3][index])};
        Channels sums = own;
        for (int distance = 1; any_of(own_gap > static_cast<float>(distance)); ++distance) {
            for (const int other : {index - distance * step, index + distance * step}) {
                const Floats gap =
                    max(min(own_gap, to_lanes(&planes[4][other])), static_cast<float>(distance));
                const Floats weight = (gap - static_cast<float>(distance)) / (gap * gap);
                for (int i = 0; i < 4; ++i) sums[i] += (to_lanes(&planes[i][other]) - own[i]) * weight;
            }
        }
        return sums;
    }

    std::array<std::array<float, static_cast<std::size_t>(side) * side>, 5> planes;
};

}  // namespace

BlurredFrame::BlurredFrame(Image first, int count)
    : image_(std::move(first)),
      grid_(image_.size),
      weight_(1 / static_cast<float>(count)),
      tiles_(grid_.count()) {}

void BlurredFrame::add_pixels(int tile, const Image& picture, float weight, TileLight& sums) const {
    const glm::ivec2 corner = grid_.corner_of(tile);
    const glm::ivec2 size = grid_.size_of(tile);
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; x += packet_size) {
            const Channels roots =
                roots_of_pixels(load_pixels(picture, corner.x + x, corner.y + y, size.x - x));
            for (int i = 0; i < 4; ++i) {
                float* sum = &sums.channels[i][y * tile_side + x];
                (to_lanes(sum) + roots[i] * roots[i] * weight).store(sum);
            }
        }
    }
}

TileLight& BlurredFrame::sums_of(int tile) {
    Tile& own = tiles_[tile];
    if (own.sums) return *own.sums;
    own.sums = std::make_unique<TileLight>();
    // Until a pass says how wide the gaps are.
    own.sums->softness.fill(-1);
    if (own.unchanged_count > 0)
        add_pixels(tile, image_, static_cast<float>(own.unchanged_count) * weight_, *own.sums);
    return *own.sums;
}

void BlurredFrame::add_unchanged(int tile, const Image& picture) {
    if (!tiles_[tile].sums && grid_.are_alike(tile, picture, image_)) {
        ++tiles_[tile].unchanged_count;
    } else {
        add_pixels(tile, picture, weight_, sums_of(tile));
    }
}

void BlurredFrame::add(int tile, const TileLight& light, float spacing) {
    TileLight& sums = sums_of(tile);
    for (int index = 0; index < tile_side * tile_side; index += packet_size) {
        for (int i = 0; i < 4; ++i) {
            float* sum = &sums.channels[i][index];
            (to_lanes(sum) + to_lanes(&light.channels[i][index]) * weight_).store(sum);
        }
        const Floats earlier = to_lanes(&sums.softness[index]);
        min(to_lanes(&light.softness[index]) * spacing, choose(earlier < 0, max_gap, earlier))
            .store(&sums.softness[index]);
    }
}

bool BlurredFrame::smooth(int tile, TileLight& smoothed) const {
    Floats widest = 0;
    for (int index = 0; index < tile_side * tile_side; index += packet_size)
        widest = max(widest, to_lanes(&tiles_[tile].sums->softness[index]));
    const int reach = static_cast<int>(std::ceil(hmax(widest))) - 1;
    if (reach < 1) return false;
    const auto bordered = std::make_unique<BorderedTile>();
    for (int i = 0; i < 9; ++i) {
        const glm::ivec2 way(i % 3 - 1, i / 3 - 1);
        const glm::ivec2 place = grid_.corner_of(tile) / tile_side + way;
        if (glm::clamp(place, glm::ivec2(0), grid_.counts - 1) != place) continue;
        const int other = place.y * grid_.counts.x + place.x;
        if (tiles_[other].sums)
            bordered->copy(*tiles_[other].sums, way * tile_side, grid_.size_of(other), max_gap);
    }
    for (int y = -reach; y < tile_side + reach; ++y) {
        std::array<Channels, tile_side / packet_size> row;
        for (int x = 0; x < tile_side; x += packet_size)
            row[x / packet_size] = bordered->filtered(BorderedTile::index_of(x, y), 1);
        for (int x = 0; x < tile_side; x += packet_size) {
            for (int i = 0; i < 4; ++i)
                row[x / packet_size][i].store(&bordered->planes[i][BorderedTile::index_of(x, y)]);
        }
    }
    for (int index = 0; index < tile_side * tile_side; index += packet_size) {
        const Channels light = bordered->filtered(
            BorderedTile::index_of(index % tile_side, index / tile_side), BorderedTile::side);
        for (int i = 0; i < 4; ++i) light[i].store(&smoothed.channels[i][index]);
    }
    return true;
}

Image BlurredFrame::finish() && {
    for_each_index(tiles_.size(), [&](std::size_t tile) {
        if (!tiles_[tile].sums) return;
        const auto smoothed = std::make_unique_for_overwrite<TileLight>();
        const TileLight& light = smooth(tile, *smoothed) ? *smoothed : *tiles_[tile].sums;
        const glm::ivec2 corner = grid_.corner_of(tile);
        const glm::ivec2 size = grid_.size_of(tile);
        for (int y = 0; y < size.y; ++y) {
            std::array<std::int32_t, tile_side> row;
            for (int x = 0; x < size.x; x += packet_size) {
                const auto channel = [&](int i) { return to_lanes(&light.channels[i][y * tile_side + x]); };
                pixel_bytes({channel(0), channel(1), channel(2)}, channel(3)).store(&row[x]);
            }
            std::memcpy(image_.pixel(corner.x, corner.y + y), row.data(), size.x * Image::channels);
        }
    });
    return std::move(image_);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
