#include "renderers/raytracer/outlines.hpp"

#include <oneapi/tbb/parallel_for.h>

#include "base/interrupt.hpp"
#include "renderers/common/light_bytes.hpp"
#include "renderers/tracing/surfaces.hpp"

namespace oscar {

namespace {

/// Samples are half a pixel apart.
constexpr float spacing = 0.5F;
constexpr int band_rows = 32;

struct Seen {
    std::uint32_t thing = Hits::nothing;
    Vec3f position{0};
    Vec3f face{0};
};

/// For each sample of a row, the first surface that is at least half opaque, unless that is the ground.
std::vector<Seen> look_along(const Surfaces& surfaces, int row, int columns) {
    std::vector<Seen> seen(columns + packet_size);
    for (int first = 0; first < columns; first += packet_size) {
        Rays rays = surfaces.camera_rays(
            Floats([&](int lane) { return (static_cast<float>(first + lane) + 0.5F) * spacing; }),
            (static_cast<float>(row) + 0.5F) * spacing);
        Hits hits;
        for (int layer = 0; layer < Surfaces::most_layers && any_of(rays.live()); ++layer) {
            surfaces.world.find_next_hits(rays, hits, true);
            if (!hits.any()) break;
            const Points points = surfaces.points_of(rays, hits);
            for (int lane = 0; lane < packet_size; ++lane) {
                if (points.opacity[lane] >= 0.5F && points.is_ground[lane] == 0)
                    seen[first + lane] = {hits.thing[lane], points.position.lane(lane),
                                          points.face.lane(lane)};
            }
            pass_through(rays, hits, hits.are_found() && points.opacity < 0.5F);
        }
    }
    return seen;
}

bool is_edge(const Seen& a, const Seen& b, const Scenery& scenery) {
    constexpr float crease = 0.77F;  // the cosine of 40 degrees
    if (a.thing != b.thing || a.thing == Hits::nothing) return a.thing != b.thing;
    const Vec3f step = b.position - a.position;
    return glm::dot(a.face, b.face) < crease ||
           std::min(std::abs(glm::dot(step, a.face)), std::abs(glm::dot(step, b.face))) >
               scenery.pixel_size * scenery.spread_at(a.position.z);
}

}  // namespace

void add_outlines(Image& image, const Scenery& scenery, EmbreeWorld* world) {
    const RenderSettings& settings = scenery.shot.settings;
    if (settings.outline <= 0) return;
    std::optional<EmbreeWorld> own;
    if (world == nullptr) world = &own.emplace();
    world->update(scenery);
    const Surfaces surfaces(scenery, *world);
    const glm::ivec2 sides(image.size.width, image.size.height);
    std::vector<std::vector<Vec2f>> edges((2 * sides.y + band_rows - 1) / band_rows);
    tbb::parallel_for(0, static_cast<int>(edges.size()), [&](int band) {
        check_interrupt();
        std::vector<Seen> below = look_along(surfaces, band * band_rows, 2 * sides.x + 1);
        for (int row = band * band_rows; row < (band + 1) * band_rows; ++row) {
            const std::vector<Seen> here =
                std::exchange(below, look_along(surfaces, row + 1, 2 * sides.x + 1));
            for (int x = 0; x < 2 * sides.x; ++x) {
                if (is_edge(here[x], here[x + 1], scenery))
                    edges[band].push_back((Vec2f(x, row) + Vec2f(1, 0.5F)) * spacing);
                if (is_edge(here[x], below[x], scenery))
                    edges[band].push_back((Vec2f(x, row) + Vec2f(0.5F, 1)) * spacing);
            }
        }
    });

    const auto width = static_cast<float>(settings.outline * sides.y / 720);
    const float half_width = std::max(width, 1.0F) / 2 + 0.4F;
    std::vector<float> ink(image.pixels.size() / Image::channels);
    for (const std::vector<Vec2f>& band : edges) {
        for (const Vec2f& place : band) {
            const glm::ivec2 first = glm::max(glm::ivec2(place - half_width), 0);
            const glm::ivec2 last = glm::min(glm::ivec2(place + half_width), sides - 1);
            for (int y = first.y; y <= last.y; ++y) {
                for (int x = first.x; x <= last.x; ++x) {
                    float& share = ink[static_cast<std::size_t>(y) * sides.x + x];
                    share = std::max(share,
                                     std::min(half_width - glm::distance(Vec2f(x, y) + 0.5F, place), 1.0F) *
                                         std::min(width, 1.0F));
                }
            }
        }
    }
    const glm::vec4 color(settings.outline_color.linear(), 1);
    for (std::size_t i = 0; i < ink.size(); ++i) {
        std::uint8_t* pixel = &image.pixels[i * Image::channels];
        if (ink[i] > 0) set_light(pixel, glm::mix(light_of(pixel), color, ink[i]));
    }
}

}  // namespace oscar
