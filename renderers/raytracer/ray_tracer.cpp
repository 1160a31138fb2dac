#include <oneapi/tbb/blocked_range2d.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstring>

#include "base/interrupt.hpp"
#include "renderers/raytracer/shader.hpp"
#include "stage/renderer.hpp"

// One ray goes through the middle of each pixel. At standard quality, the pixels at an outline or a step in
// colour are then traced again with four; at final quality, all pixels get sixteen.

namespace oscar {
namespace {

constexpr int tile_side = 32;
/// Of 255. An edge with less contrast is left alone, which errs by half of this at most.
constexpr int visible_step = 8;

/// No two samples share a row or a column, so edges near either get all their levels.
std::vector<glm::vec2> sample_pattern(Quality quality) {
    const std::vector<int> rows = quality == Quality::final ? std::vector{4, 11, 1, 14, 7, 3, 10, 15, 0, 6, 12, 9, 2, 13, 5, 8}
                                                            : std::vector{2, 0, 3, 1};
    std::vector<glm::vec2> pattern(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) pattern[i] = (glm::vec2(i, rows[i]) + 0.5F) / static_cast<float>(rows.size());
    return pattern;
}

void store(const Vec3f& linear, std::uint8_t* pixel) {
    constexpr int steps = 1 << 14;
    static const auto encoded = [] {
        std::array<std::uint8_t, steps + 1> table{};
        for (int i = 0; i <= steps; ++i) table[i] = static_cast<std::uint8_t>(std::lround(255 * linear_to_srgb(static_cast<double>(i) / steps)));
        return table;
    }();
    for (int channel = 0; channel < 3; ++channel) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is slow
        pixel[channel] = encoded[static_cast<int>(std::min(1.0F, std::max(0.0F, linear[channel])) * steps + 0.5F)];
    }
    pixel[3] = 255;
}

struct Tile {
    int left;
    int top;
    int right;
    int bottom;
};

/// The grid is fixed, so that a ray's packet does not depend on the number of threads.
void for_each_tile(Size size, const auto& work) {
    const int across = (size.width + tile_side - 1) / tile_side;
    tbb::parallel_for(0, across * ((size.height + tile_side - 1) / tile_side), [&](int index) {
        check_interrupt();
        const int left = index % across * tile_side;
        const int top = index / across * tile_side;
        work(Tile{left, top, std::min(left + tile_side, size.width), std::min(top + tile_side, size.height)});
    });
}

class Picture {
public:
    Picture(const Shader& shader, Size size) : image(size), shader_(shader), surfaces_(image.pixels.size() / Image::channels) {}

    void trace_centres(const Tile& tile) {
        for (int top = tile.top; top < tile.bottom; top += 2) {
            for (int left = tile.left; left < tile.right; left += 4) {
                Packet<glm::vec2> places{};
                int count = 0;
                for (int y = top; y < std::min(top + 2, tile.bottom); ++y) {
                    for (int x = left; x < std::min(left + 4, tile.right); ++x) places[count++] = glm::vec2(x, y) + 0.5F;
                }
                const Packet<Sample> samples = shader_.shade(places, count);
                for (int i = 0; i < count; ++i) {
                    const glm::ivec2 at(places[i]);
                    store(samples[i].color, image.pixel(at.x, at.y));
                    surfaces_[index(at.x, at.y)] = samples[i].surface;
                }
            }
        }
    }

    /// A bit for each pixel of each row of the tile.
    using Mask = std::array<std::uint32_t, tile_side>;

    Mask find_edges(const Tile& tile) const {
        Mask edges{};
        for (int y = std::max(tile.top - 1, 0); y < tile.bottom; ++y) {
            std::uint64_t beside = 0;  // bit 1 is the tile's first column
            std::uint64_t below = 0;
            for (int x = std::max(tile.left - 1, 0); x < tile.right; ++x) {
                const std::uint64_t bit = 1ULL << (x - tile.left + 1);
                if (x + 1 < image.size.width && differ(index(x, y), index(x + 1, y))) beside |= bit;
                if (y + 1 < image.size.height && differ(index(x, y), index(x, y + 1))) below |= bit;
            }
            if (y >= tile.top) edges[y - tile.top] |= beside | (beside | below) >> 1U;
            if (y + 1 < tile.bottom) edges[y + 1 - tile.top] |= below >> 1U;
        }
        return edges;
    }

    void trace_finely(const Tile& tile, const Mask& chosen, const std::vector<glm::vec2>& pattern) {
        std::vector<glm::ivec2> pixels;
        for (int y = tile.top; y < tile.bottom; ++y) {
            for (int x = tile.left; x < tile.right && chosen[y - tile.top] != 0; ++x) {
                if ((chosen[y - tile.top] >> (x - tile.left) & 1U) != 0) pixels.emplace_back(x, y);
            }
        }
        const std::size_t total = pixels.size() * pattern.size();
        std::vector<Vec3f> sums(pixels.size(), Vec3f(0));
        for (std::size_t first = 0; first < total; first += packet_size) {
            const auto count = static_cast<int>(std::min<std::size_t>(packet_size, total - first));
            Packet<glm::vec2> places{};
            for (int i = 0; i < count; ++i) places[i] = glm::vec2(pixels[(first + i) / pattern.size()]) + pattern[(first + i) % pattern.size()];
            const Packet<Sample> samples = shader_.shade(places, count);
            for (int i = 0; i < count; ++i) sums[(first + i) / pattern.size()] += samples[i].color;
        }
        for (std::size_t i = 0; i < pixels.size(); ++i) store(sums[i] / static_cast<float>(pattern.size()), image.pixel(pixels[i].x, pixels[i].y));
    }

    Image image;

private:
    std::size_t index(int x, int y) const { return static_cast<std::size_t>(y) * image.size.width + x; }

    bool differ(std::size_t a, std::size_t b) const {
        const std::uint8_t* one = &image.pixels[a * Image::channels];
        const std::uint8_t* other = &image.pixels[b * Image::channels];
        if (std::memcmp(one, other, Image::channels) == 0) return false;
        const int step = std::max({std::abs(one[0] - other[0]), std::abs(one[1] - other[1]), std::abs(one[2] - other[2])});
        return step > visible_step || surfaces_[a] != surfaces_[b];
    }

    const Shader& shader_;
    std::vector<std::uint32_t> surfaces_;
};

class RayTracer final : public Renderer {
public:
    std::string version() override { return ""; }

    Image draw(const Shot& shot, std::span<const GeometryPtr> geometry) override {
        const Scenery scenery(shot, geometry);
        if (!world_) world_ = std::make_unique<EmbreeWorld>();
        world_->update(scenery);
        const Shader shader(shot, scenery, *world_);
        const Size size = shot.settings.size;
        const Quality quality = shot.settings.quality;
        Picture picture(shader, size);
        if (quality != Quality::final) for_each_tile(size, [&](const Tile& tile) { picture.trace_centres(tile); });
        if (quality == Quality::draft) return std::move(picture.image);

        // All edges are found before any is smoothed.
        const int across = (size.width + tile_side - 1) / tile_side;
        Picture::Mask all;
        all.fill(~0U);
        std::vector<Picture::Mask> masks(static_cast<std::size_t>(across) * (size.height / tile_side + 1), all);
        const auto mask_of = [&](const Tile& tile) -> Picture::Mask& { return masks[tile.top / tile_side * across + tile.left / tile_side]; };
        if (quality == Quality::standard) for_each_tile(size, [&](const Tile& tile) { mask_of(tile) = picture.find_edges(tile); });
        const std::vector<glm::vec2> pattern = sample_pattern(quality);
        for_each_tile(size, [&](const Tile& tile) { picture.trace_finely(tile, mask_of(tile), pattern); });
        return std::move(picture.image);
    }

private:
    std::unique_ptr<EmbreeWorld> world_;  ///< Not made for a film that is all in the cache.
};

}  // namespace

std::unique_ptr<Renderer> make_ray_tracer() {
    return std::make_unique<RayTracer>();
}

}  // namespace oscar
