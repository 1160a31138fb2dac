#include "renderers/lines/outlines.hpp"

#include <oneapi/tbb/parallel_for.h>

#include "base/interrupt.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// Samples are half a pixel apart.
constexpr float spacing = 0.5F;
constexpr int band_rows = 32;

struct OutlineSample {
    std::uint32_t instance_id = Hits::no_hit;
    Vec3f position{0};
    Vec3f geometric_normal{0};
};

/// For each sample of a row, the first surface that is at least half opaque, unless that is the ground.
std::vector<OutlineSample> sample_row(const Surfaces& surfaces, int row, int columns) {
    std::vector<OutlineSample> samples(columns + packet_size);
    for (int first = 0; first < columns; first += packet_size) {
        Rays rays = surfaces.camera_rays(
            Floats([&](int lane) { return (static_cast<float>(first + lane) + 0.5F) * spacing; }),
            (static_cast<float>(row) + 0.5F) * spacing);
        Hits hits;
        for (int layer = 0; layer < Surfaces::max_layers && any_of(rays.live()); ++layer) {
            surfaces.world.find_next_hits(rays, hits, true);
            if (!hits.any()) break;
            const SurfaceHits points = surfaces.evaluate_hits(rays, hits);
            for (int lane = 0; lane < packet_size; ++lane) {
                if (points.opacity[lane] >= 0.5F && points.is_ground[lane] == 0)
                    samples[first + lane] = {hits.instance_id[lane], points.position.lane(lane),
                                             points.geometric_normal.lane(lane)};
            }
            pass_through(rays, hits, hits.are_found() && points.opacity < 0.5F);
        }
    }
    return samples;
}

bool is_edge(const OutlineSample& a, const OutlineSample& b, const Scenery& scenery) {
    constexpr float crease = 0.77F;  // the cosine of 40 degrees
    if (a.instance_id != b.instance_id || a.instance_id == Hits::no_hit)
        return a.instance_id != b.instance_id;
    const Vec3f step = b.position - a.position;
    return glm::dot(a.geometric_normal, b.geometric_normal) < crease ||
           std::min(std::abs(glm::dot(step, a.geometric_normal)),
                    std::abs(glm::dot(step, b.geometric_normal))) >
               scenery.pixel_size * scenery.perspective_scale(a.position.z);
}

}  // namespace

void add_outlines(Image& image, const Scenery& scenery) {
    const RenderSettings& settings = scenery.shot.settings;
    if (settings.outline <= 0) return;
    EmbreeWorld world;
    const Surfaces surfaces(scenery, world);
    surfaces.prepare_rays();
    const glm::ivec2 extent(image.size.width, image.size.height);
    std::vector<std::vector<Vec2f>> edges((2 * extent.y + band_rows - 1) / band_rows);
    tbb::parallel_for(0, static_cast<int>(edges.size()), [&](int band) {
        check_interrupt();
        std::vector<OutlineSample> below = sample_row(surfaces, band * band_rows, 2 * extent.x + 1);
        for (int row = band * band_rows; row < (band + 1) * band_rows; ++row) {
            const std::vector<OutlineSample> here =
                std::exchange(below, sample_row(surfaces, row + 1, 2 * extent.x + 1));
            for (int x = 0; x < 2 * extent.x; ++x) {
                if (is_edge(here[x], here[x + 1], scenery))
                    edges[band].push_back((Vec2f(x, row) + Vec2f(1, 0.5F)) * spacing);
                if (is_edge(here[x], below[x], scenery))
                    edges[band].push_back((Vec2f(x, row) + Vec2f(0.5F, 1)) * spacing);
            }
        }
    });

    const auto width = static_cast<float>(settings.outline * extent.y / 720);
    const float half_width = std::max(width, 1.0F) / 2 + 0.4F;
    std::vector<float> ink(image.pixels.size() / Image::channels);
    for (const std::vector<Vec2f>& band : edges) {
        for (const Vec2f& position : band) {
            const glm::ivec2 first = glm::max(glm::ivec2(position - half_width), 0);
            const glm::ivec2 last = glm::min(glm::ivec2(position + half_width), extent - 1);
            for (int y = first.y; y <= last.y; ++y) {
                for (int x = first.x; x <= last.x; ++x) {
                    float& amount = ink[static_cast<std::size_t>(y) * extent.x + x];
                    amount = std::max(
                        amount, std::min(half_width - glm::distance(Vec2f(x, y) + 0.5F, position), 1.0F) *
                                    std::min(width, 1.0F));
                }
            }
        }
    }
    const glm::vec4 color(settings.outline_color.linear(), 1);
    for (std::size_t i = 0; i < ink.size(); ++i) {
        std::uint8_t* pixel = &image.pixels[i * Image::channels];
        if (ink[i] > 0) encode_pixel(pixel, glm::mix(decode_pixel(pixel), color, ink[i]));
    }
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::renderers {

HWY_EXPORT(add_outlines);

void add_outlines(Image& image, const Scenery& scenery) {
    HWY_DYNAMIC_DISPATCH(add_outlines)(image, scenery);
}

}  // namespace oscar::renderers
#endif
