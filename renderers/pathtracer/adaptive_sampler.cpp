#include "renderers/pathtracer/adaptive_sampler.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

constexpr int tile_side = PathBatch::tile_side;
/// The results of so many paths stay in a processor's cache.
constexpr int max_batch_size = 2048;

glm::ivec2 pixel_in_tile(glm::ivec2 corner, int pixel) {
    return corner + glm::ivec2(pixel % tile_side, pixel / tile_side);
}

Vec3f sum_of(const Vectors& vectors) {
    return {hsum(vectors.x), hsum(vectors.y), hsum(vectors.z)};
}

/// Includes the background that would show through, so that a shadow on transparency has variance.
Floats brightness_of(const Vectors& color, const Floats& coverage) {
    return luminance_of(color) - 0.5F * coverage;
}

/// Adds the results in the slots from `first` up to `end`.
void accumulate(AccumulationBuffer::Pixel& pixel, const std::vector<PathResults>& results, int first,
                int end) {
    // Deviations from the mean so far, or else from the first path, lose no digits when they are squared.
    const PathResults& lead = results[first / packet_size];
    const Floats pivot = pixel.count > 0 ? brightness_of(pixel.color, pixel.coverage)
                                         : brightness_of(lead.color, lead.coverage)[first % packet_size];
    PathResults sum;
    Floats deviations = 0;
    Floats squares = 0;
    for (int packet = first / packet_size; packet * packet_size < end; ++packet) {
        const PathResults& more = results[packet];
        const Ints slots = lane_numbers() + packet * packet_size;
        const LaneMask lanes = slots >= first && slots < end;
        add_where(lanes, sum.color, more.color);
        add_where(lanes, sum.albedo, more.albedo);
        add_where(lanes, sum.normal, more.normal);
        sum.coverage += choose(lanes, more.coverage, 0);
        sum.depth += choose(lanes, more.depth, 0);
        const Floats deviation = choose(lanes, brightness_of(more.color, more.coverage) - pivot, 0);
        deviations += deviation;
        squares += deviation * deviation;
    }
    const auto added = static_cast<float>(end - first);
    pixel.count += added;
    const float weight = 1 / pixel.count;
    pixel.color += (sum_of(sum.color) - pixel.color * added) * weight;
    pixel.albedo += (sum_of(sum.albedo) - pixel.albedo * added) * weight;
    pixel.normal += (sum_of(sum.normal) - pixel.normal * added) * weight;
    pixel.coverage += (hsum(sum.coverage) - pixel.coverage * added) * weight;
    pixel.depth += (hsum(sum.depth) - pixel.depth * added) * weight;
    const float drift = hsum(deviations);
    pixel.squares += std::max(hsum(squares) - drift * drift * weight, 0.0F);
}

/// A variance as it is perceived in a pixel: sRGB is steep in the dark, and clips above white.
float perceived(float variance, const AccumulationBuffer::Pixel& pixel) {
    const float light = std::max(luminance(pixel.color) + 1 - pixel.coverage, 0.01F);
    return light - 3 * std::sqrt(pixel.variance()) > 1 ? 0 : 0.44F * 0.44F * variance / light;
}

}  // namespace

std::vector<std::int32_t> AdaptiveSampler::active_pixels(glm::ivec2 corner) const {
    // In blocks of four by four, so that a packet with few paths for each pixel stays compact.
    std::vector<std::int32_t> pixels;
    for (int i = 0; i < tile_side * tile_side; ++i) {
        const int pixel = i / (4 * tile_side) * 4 * tile_side + i % 4 * tile_side + i / 4 % tile_side;
        const glm::ivec2 at = pixel_in_tile(corner, pixel);
        if (at.x < buffer.extent.x && at.y < buffer.extent.y && is_active_[buffer.index(at)] != 0)
            pixels.push_back(pixel);
    }
    return pixels;
}

void AdaptiveSampler::trace(const PathIntegrator& integrator, int first, int end, int stride) {
    const glm::ivec2 tiles = (buffer.extent + tile_side - 1) / tile_side;
    const int paths = (end - first + stride - 1) / stride;
    for_each_index(static_cast<std::size_t>(tiles.x) * tiles.y, [&](std::size_t tile) {
        const glm::ivec2 corner = glm::ivec2(tile % tiles.x, tile / tiles.x) * tile_side;
        const std::vector<std::int32_t> pixels = active_pixels(corner);
        std::vector<PathResults> results;
        for (int done = 0; done < paths; done += max_batch_size) {
            const int count = std::min(paths - done, max_batch_size);
            for (std::span rest(pixels); !rest.empty();) {
                check_interrupt();
                const std::span some = rest.first(std::min<std::size_t>(rest.size(), max_batch_size / count));
                rest = rest.subspan(some.size());
                integrator.trace({corner, some, first + done * stride, count, stride}, results);
                for (int i = 0; i < std::ssize(some); ++i)
                    accumulate(buffer.pixels[buffer.index(pixel_in_tile(corner, some[i]))], results,
                               i * count, (i + 1) * count);
            }
        }
    });
}

bool AdaptiveSampler::keep_noisy_pixels(const RenderSettings& settings, float pixel_size) {
    std::vector<float> noise =
        settings.denoise ? denoised_variances(buffer, pixel_size) : std::vector<float>(buffer.pixels.size());
    buffer.for_each_row([&](int y) {
        for (int x = 0; x < buffer.extent.x; ++x) {
            const std::size_t i = buffer.index({x, y});
            const float raw = buffer.pixels[i].variance();
            // Smoothing trades noise for blur, so only a part of what it takes away is gained.
            noise[i] = perceived(settings.denoise ? 2.5F * std::sqrt(raw * noise[i]) : raw, buffer.pixels[i]);
        }
    });
    buffer.for_each_row([&](int y) {
        for (int x = 0; x < buffer.extent.x; ++x) {
            // A pixel's few paths may by chance all agree, so its neighbours have a say.
            float sum = 0;
            for (int near = 0; near < 9; ++near)
                sum += noise[buffer.index({x + near % 3 - 1, y + near / 3 - 1})];
            is_active_[buffer.index({x, y})] = sum / 9 >= settings.noise * settings.noise ? 1 : 0;
        }
    });
    return std::ranges::count(is_active_, 1) > 0;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
