#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cstring>

#include "base/interrupt.hpp"
#include "base/notices.hpp"
#include "renderers/pathtracer/path_tracer.hpp"
#include "renderers/raytracer/outlines.hpp"
#include "renderers/raytracer/shader.hpp"
#include "renderers/raytracer/thin_sticks.hpp"
#include "stage/geometry/geometry_store.hpp"
#include "stage/renderer.hpp"

// One ray goes through the middle of each pixel. At standard quality, the pixels at an outline, a step in
// colour or a thin line are then traced again with four. Final quality is the path tracer's, unless there are
// to be no shadows: then all pixels get sixteen.

namespace oscar {
namespace {

constexpr int tile_side = 32;
/// Of 255. An edge with less contrast is left alone, which errs by half of this at most.
constexpr int visible_step = 8;

/// No two samples share a row or a column, so edges near either get all their levels.
template <std::size_t Count>
std::array<glm::vec2, Count> pattern_of(const std::array<int, Count>& rows) {
    std::array<glm::vec2, Count> pattern{};
    for (std::size_t i = 0; i < Count; ++i)
        pattern[i] = (glm::vec2(i, rows[i]) + 0.5F) / static_cast<float>(Count);
    return pattern;
}

/// Turns linear colours into the bytes of sRGB pixels.
Packet<std::uint32_t> encode(const Vectors& linear) {
    static constexpr int steps = 1 << 14;
    static const auto encoded = [] {
        std::array<std::uint8_t, steps + 1> table{};
        for (int i = 0; i <= steps; ++i)
            table[i] =
                static_cast<std::uint8_t>(std::lround(255 * linear_to_srgb(static_cast<double>(i) / steps)));
        return table;
    }();
    const auto step_of = [](const Floats& channel) {
        return from_lanes(choose(channel > 0, min(channel, Floats(1)), 0) * steps + 0.5F);
    };
    const std::array<Packet<float>, 3> channels{step_of(linear.x), step_of(linear.y), step_of(linear.z)};
    Packet<std::uint32_t> pixels;
    for (int lane = 0; lane < packet_size; ++lane) {
        const auto byte = [&](int channel) -> std::uint32_t {
            return encoded[static_cast<int>(channels[channel][lane])];
        };
        pixels[lane] = byte(0) | byte(1) << 8U | byte(2) << 16U | 0xFF000000U;
    }
    return pixels;
}

/// An image's bytes are multiplied by alpha after they are encoded.
Packet<std::uint32_t> encode(const Vectors& linear, const Floats& cover) {
    Packet<std::uint32_t> pixels = encode(linear * (1 / max(cover, Floats(1e-6F))));
    for (int lane = 0; lane < packet_size; ++lane) {
        glm::u8vec4 bytes;
        std::memcpy(&bytes.r, &pixels[lane], sizeof bytes);
        bytes = glm::vec4(bytes) * std::min<float>(cover[lane], 1) + 0.5F;
        std::memcpy(&pixels[lane], &bytes.r, sizeof bytes);
    }
    return pixels;
}

int tiles_along(int pixels) {
    return (pixels + tile_side - 1) / tile_side;
}

struct Tile {
    int number;
    int left;
    int top;
    int right;
    int bottom;
};

/// The grid is fixed, so that a ray's packet does not depend on the number of threads.
void for_each_tile(Size size, const auto& work) {
    const int across = tiles_along(size.width);
    tbb::parallel_for(0, across * tiles_along(size.height), [&](int index) {
        check_interrupt();
        const int left = index % across * tile_side;
        const int top = index / across * tile_side;
        work(Tile{index, left, top, std::min(left + tile_side, size.width),
                  std::min(top + tile_side, size.height)});
    });
}

/// For each tile, whether anything's box reaches into it or its neighbouring pixels.
std::vector<bool> find_covered_tiles(const Scenery& scenery, const EmbreeWorld& world, Size size) {
    const glm::ivec2 tiles(tiles_along(size.width), tiles_along(size.height));
    std::vector<bool> covered(static_cast<std::size_t>(tiles.x) * tiles.y);
    const Vec2 centre = Vec2(size.width, size.height) / 2.0;
    for (const Scenery::Thing& thing : scenery.things) {
        Bounds seen;
        for (const Vec3& corner : world.bounds_of(*thing.geometry).corners()) {
            const Vec3 point = transform_point(thing.transform, corner);
            if (scenery.spread_at(point.z) < 1e-6)
                seen = {Vec3(-infinity), Vec3(infinity)};  // it reaches behind the camera
            else
                seen.add(Vec3(centre + Vec2(point.x, -point.y) / scenery.spread_at(point.z) *
                                           (centre.y / scenery.half_height),
                              0));
        }
        const auto tile_at = [&](const Vec3& place) {
            return glm::ivec2(glm::clamp(Vec2(place) / double{tile_side}, Vec2(0), Vec2(tiles - 1)));
        };
        const glm::ivec2 first = tile_at(seen.grown(2).low);
        const glm::ivec2 last = tile_at(seen.grown(2).high);
        for (int row = first.y; row <= last.y; ++row)
            std::fill_n(covered.begin() + row * tiles.x + first.x, last.x - first.x + 1, true);
    }
    return covered;
}

class Picture {
public:
    Picture(const Shader& shader, Size size)
        : image(size), shader_(shader), surfaces_(image.pixels.size() / Image::channels) {}

    void fill_with_background(const Tile& tile) {
        for (int y = tile.top; y < tile.bottom; ++y) {
            const std::uint32_t pixel = shader_.sky.is_clear() ? 0 : encode(shader_.sky.row(y))[0];
            for (int x = tile.left; x < tile.right; ++x)
                std::memcpy(image.pixel(x, y), &pixel, Image::channels);
        }
    }

    void trace_centres(const Tile& tile) {
        constexpr int across = 4;  // a packet is four pixels by two
        const Floats columns([](int lane) { return static_cast<float>(lane % across) + 0.5F; });
        const Floats rows([](int lane) { return lane < across ? 0.5F : 1.5F; });
        for (int top = tile.top; top < tile.bottom; top += 2) {
            for (int left = tile.left; left < tile.right; left += across) {
                const Samples samples =
                    shader_.shade(columns + static_cast<float>(left), rows + static_cast<float>(top));
                const Packet<std::uint32_t> pixels =
                    shader_.sky.is_clear() ? encode(samples.color, samples.cover) : encode(samples.color);
                for (int lane = 0; lane < packet_size; ++lane) {
                    const glm::ivec2 at(left + lane % across, top + lane / across);
                    if (at.x >= tile.right || at.y >= tile.bottom) continue;
                    std::memcpy(image.pixel(at.x, at.y), &pixels[lane], Image::channels);
                    surfaces_[index(at.x, at.y)] = samples.surface[lane];
                }
            }
        }
    }

    /// A bit for each pixel of each row of the tile.
    using Mask = std::array<std::uint32_t, tile_side>;

    Mask find_edges(const Tile& tile, const std::vector<bool>& also) const {
        Mask edges{};
        for (int y = tile.top; y < tile.bottom && !also.empty(); ++y) {
            for (int x = tile.left; x < tile.right; ++x)
                edges[y - tile.top] |= (also[index(x, y)] ? 1U : 0U) << (x - tile.left);
        }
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

    template <std::size_t Count>
    void trace_finely(const Tile& tile, const Mask& chosen, const std::array<glm::vec2, Count>& pattern) {
        std::vector<glm::ivec2> pixels;
        for (int y = tile.top; y < tile.bottom; ++y) {
            for (int x = tile.left; x < tile.right && chosen[y - tile.top] != 0; ++x) {
                if ((chosen[y - tile.top] >> (x - tile.left) & 1U) != 0) pixels.emplace_back(x, y);
            }
        }
        // Eight pixels at a time, with as many packets as each has samples.
        for (std::size_t first = 0; first < pixels.size(); first += packet_size) {
            const auto pixel = [&](std::size_t lane) {
                return pixels[std::min(first + lane, pixels.size() - 1)];
            };
            GatheredVectors sums;
            Packet<float> covers{};
            for (std::size_t sample = 0; sample < packet_size * Count; sample += packet_size) {
                GatheredVectors places;
                for (int lane = 0; lane < packet_size; ++lane) {
                    places.set(
                        lane,
                        {glm::vec2(pixel((sample + lane) / Count)) + pattern[(sample + lane) % Count], 0});
                }
                const Samples seen = shader_.shade(to_lanes(places.x.data()), to_lanes(places.y.data()));
                const GatheredVectors colors = gathered(seen.color);
                for (int lane = 0; lane < packet_size; ++lane) {
                    const auto owner = static_cast<int>((sample + lane) / Count);
                    sums.set(owner, sums.get(owner) + colors.get(lane));
                    covers[owner] += seen.cover[lane] / Count;
                }
            }
            const Vectors mean = sums.lanes() * Floats(1.0F / Count);
            const Packet<std::uint32_t> bytes =
                shader_.sky.is_clear() ? encode(mean, to_lanes(covers.data())) : encode(mean);
            for (std::size_t lane = 0; lane < packet_size; ++lane)
                std::memcpy(image.pixel(pixel(lane).x, pixel(lane).y), &bytes[lane], Image::channels);
        }
    }

    Image image;

private:
    std::size_t index(int x, int y) const { return static_cast<std::size_t>(y) * image.size.width + x; }

    bool differ(std::size_t a, std::size_t b) const {
        const std::uint8_t* one = &image.pixels[a * Image::channels];
        const std::uint8_t* other = &image.pixels[b * Image::channels];
        if (std::memcmp(one, other, Image::channels) == 0) return false;
        const int step =
            std::max({std::abs(one[0] - other[0]), std::abs(one[1] - other[1]), std::abs(one[2] - other[2])});
        return step > visible_step || one[3] != other[3] || surfaces_[a] != surfaces_[b];
    }

    const Shader& shader_;

    std::vector<std::uint32_t> surfaces_;
};

class RayTracer final : public Renderer {
public:
    explicit RayTracer(GeometryStore& store) : store_(store) {}

    std::string version(const Shot& /*shot*/) override { return ""; }

    Image draw(const Shot& shot, std::span<const GeometryPtr> geometry) override {
        if (!world_) world_ = std::make_unique<EmbreeWorld>();
        const Exposure exposure(shot, geometry, store_);
        Image image =
            shot.settings.quality == Quality::final && shot.settings.shadows &&
                    !shuts_out_the_studio(shot, exposure)
                ? trace_paths(shot, exposure, *world_)
                : exposure.develop([&](const Scenery& scenery, bool is_one_of_many) {
                      return draw_sharp(scenery, is_one_of_many ? Quality::draft : shot.settings.quality);
                  });
        if (shot.settings.outline > 0)
            exposure.at(1, {}, [&](const Scenery& scenery) { add_outlines(image, scenery, world_.get()); });
        return image;
    }

private:
    /// The studio's lights are far off, so no path from inside a closed shape would find them.
    bool shuts_out_the_studio(const Shot& shot, const Exposure& exposure) {
        if (!shot.studio_lights || shot.camera.is_orthographic) return false;
        constexpr int count = 256;
        float open = 0;
        exposure.at(1, {}, [&](const Scenery& scenery) {
            world_->update(scenery);
            const Surfaces surfaces(scenery, *world_);
            for (int first = 0; first < count; first += packet_size) {
                const Floats number([&](int lane) { return static_cast<float>(first + lane); });
                const Floats height = (2 * number + 1) / count - 1;
                const Floats radius = sqrt(1 - height * height);
                const Floats turn = number * 2.39996F;  // the golden angle
                const Vectors way(radius * Floats([&](int lane) { return std::cos(turn[lane]); }), height,
                                  radius * Floats([&](int lane) { return std::sin(turn[lane]); }));
                open += reduce(surfaces.transmittance({Vec3f(0), way, 0, far_away}, false).mean()) / count;
            }
        });
        if (open > 0.02F) return false;
        store_.notices().note(
            Error(
                "the camera is shut in, where the studio's lights cannot reach, so its paths are not traced")
                .hint("put a POINT_LIGHT inside"));
        return true;
    }

    /// `quality` is that of its edges.
    Image draw_sharp(const Scenery& scenery, Quality quality) {
        const RenderSettings& settings = scenery.shot.settings;
        const Size size = settings.size;
        world_->update(scenery);
        const Surfaces surfaces(scenery, *world_);
        std::optional<Occlusion> occlusion;
        if (settings.shadows && settings.quality != Quality::draft) occlusion.emplace(surfaces);
        const Shader shader(surfaces, occlusion ? &*occlusion : nullptr);
        Picture picture(shader, size);
        std::vector<bool> covered = find_covered_tiles(scenery, *world_, size);
        if (!shader.sky.has_even_rows() || !scenery.volumes.empty()) covered.assign(covered.size(), true);
        const auto finest = pattern_of<16>({4, 11, 1, 14, 7, 3, 10, 15, 0, 6, 12, 9, 2, 13, 5, 8});
        Picture::Mask all;
        all.fill(~0U);
        for_each_tile(size, [&](const Tile& tile) {
            if (!covered[tile.number]) return picture.fill_with_background(tile);
            quality == Quality::final ? picture.trace_finely(tile, all, finest) : picture.trace_centres(tile);
        });
        if (quality == Quality::standard) {
            // All edges are found before any is smoothed.
            const auto pattern = pattern_of<4>({2, 0, 3, 1});
            const std::vector<bool> thin = pixels_of_thin_sticks(scenery, size);
            std::vector<Picture::Mask> edges(static_cast<std::size_t>(tiles_along(size.width)) *
                                             tiles_along(size.height));
            for_each_tile(size, [&](const Tile& tile) {
                if (covered[tile.number]) edges[tile.number] = picture.find_edges(tile, thin);
            });
            for_each_tile(size,
                          [&](const Tile& tile) { picture.trace_finely(tile, edges[tile.number], pattern); });
        }
        return std::move(picture.image);
    }

    GeometryStore& store_;
    std::unique_ptr<EmbreeWorld> world_;  ///< Not made for a film that is all in the cache.
};

}  // namespace

std::unique_ptr<Renderer> make_ray_tracer(GeometryStore& store) {
    return std::make_unique<RayTracer>(store);
}

}  // namespace oscar
