#include "renderers/raytracer/picture.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <cstring>

#include "base/interrupt.hpp"
#include "renderers/raytracer/pixel_bytes.hpp"
#include "renderers/raytracer/raster/visibility_resolver.hpp"
#include "renderers/raytracer/thin_sticks.hpp"

// A draft shades the one sample of each pixel, and final quality all 32. Standard quality shades the middle
// one of eight, and all of them where they see different surfaces or a neighbour has another colour.

namespace oscar::renderers {
namespace {

constexpr int side = SampleGrid::tile_side;
/// Within one surface, a colour step up to this size, out of 255, is not antialiased.
constexpr int edge_threshold = 8;

/// What all tiles share.
struct ShadingJob {
    const Shader& shader;
    const SampleGrid& grid;
    const Bins* bins;
    Image& image;
    /// Each row's background pixel; empty unless the background is uniform along rows.
    std::vector<std::uint32_t> background;
    const Image* plate = nullptr;   ///< In place of that, the pixels of a backdrop.
    std::vector<bool> thin_sticks;  ///< A flag for each pixel, used only when there are no bins.

    bool knows_background() const { return plate != nullptr || !background.empty(); }
    Packet<std::uint32_t> bytes_of(const Vectors& color, const Floats& coverage) const {
        return shader.sky.is_transparent() ? pixel_bytes(color, coverage) : pixel_bytes(color);
    }
};

/// Turns the sums of samples into pixels, eight at a time.
class PixelWriter {
public:
    explicit PixelWriter(const ShadingJob& job) : job_(job) {}

    void add(std::uint32_t& pixel, const Vectors& color, const Floats& coverage, float weight) {
        pixels_[count_] = &pixel;
        colors_.set(count_, Vec3f(reduce(color.x), reduce(color.y), reduce(color.z)) * weight);
        coverages_[count_] = job_.shader.sky.is_transparent() ? reduce(coverage) * weight : 1;
        if (++count_ == packet_size) flush();
    }
    void flush() {
        const Packet<std::uint32_t> bytes = job_.bytes_of(colors_.lanes(), to_lanes(coverages_.data()));
        for (int i = 0; i < count_; ++i) *pixels_[i] = bytes[i];
        count_ = 0;
    }

private:
    const ShadingJob& job_;
    Packet<std::uint32_t*> pixels_{};
    GatheredVectors colors_;
    Packet<float> coverages_{};
    int count_ = 0;
};

class TileShader {
public:
    TileShader(const ShadingJob& job, int tile)
        : job_(job),
          grid_(job.grid),
          corner_(grid_.corner_of(tile)),
          cells_(glm::min(grid_.cells + grid_.margin - corner_, side)),
          first_pixel_(Vec2f(corner_ + grid_.margin) * grid_.cell),
          end_pixel_(glm::min(glm::ivec2(Vec2f(corner_ + side - grid_.margin) * grid_.cell),
                              {grid_.size.width, grid_.size.height})) {
        if (job.bins == nullptr) return;
        const std::vector<TileEntry> entries = job.bins->entries_of(tile);
        is_empty_ = entries.empty() && job.knows_background();
        if (is_empty_) return;
        raster_.emplace(*job.bins, tile, entries);
        resolver_.emplace(*job.bins);
    }

    void shade() {
        if (is_empty_) return fill_with_background();
        if (grid_.cell.x > 1) return shade_draft();
        if (grid_.cell.x < 1) {
            shade_supersampled();
        } else {
            shade_adaptively();
        }
    }

private:
    using Pixels = std::array<std::uint32_t, side * side>;
    using PixelMask = std::array<std::uint32_t, side>;  ///< A bit for each pixel.

    std::uint32_t background_at(int y) const {
        return job_.background[std::clamp(y, 0, grid_.size.height - 1)];
    }
    bool is_background(const VisibilitySamples* visibility) const {
        return visibility != nullptr && job_.knows_background() && !visibility->any();
    }
    const VisibilitySamples* visibility_at(int column, int row) const {
        return raster_ ? &raster_->at(column, row) : nullptr;
    }

    ShadedSamples shade(const Floats& xs, const Floats& ys, const VisibilitySamples* visibility) {
        if (visibility == nullptr) return job_.shader.shade(xs, ys);
        const Hits hits = resolver_->hits_of(*visibility, job_.shader.surfaces().camera_rays(xs, ys));
        return job_.shader.shade(xs, ys, &hits);
    }

    ShadedSamples shade_cell(int column, int row) {
        return shade((grid_.xs + static_cast<float>(corner_.x + column)) * grid_.cell.x,
                     (grid_.ys + static_cast<float>(corner_.y + row)) * grid_.cell.y,
                     visibility_at(column, row));
    }

    Packet<std::uint32_t> background_of_block(int x, int y) const {
        Packet<std::uint32_t> bytes;
        if (job_.plate != nullptr) {
            const glm::ivec2 last(grid_.size.width - 1, grid_.size.height - 1);
            for (int lane = 0; lane < packet_size; ++lane) {
                const glm::ivec2 at = glm::clamp(glm::ivec2(x + lane % 4, y + lane / 4), {0, 0}, last);
                std::memcpy(&bytes[lane], job_.plate->pixel(at.x, at.y), Image::channels);
            }
            return bytes;
        }
        std::fill_n(bytes.begin(), 4, background_at(y));
        std::fill_n(bytes.begin() + 4, 4, background_at(y + 1));
        return bytes;
    }

    void fill_with_background() {
        for (int y = first_pixel_.y; y < end_pixel_.y; ++y) {
            std::uint8_t* row = job_.image.pixel(first_pixel_.x, y);
            if (job_.plate != nullptr) {
                std::memcpy(row, job_.plate->pixel(first_pixel_.x, y),
                            (end_pixel_.x - first_pixel_.x) * Image::channels);
                continue;
            }
            const std::uint32_t pixel = background_at(y);
            for (int x = 0, count = end_pixel_.x - first_pixel_.x; x < count; ++x)
                std::memcpy(row + x * sizeof pixel, &pixel, sizeof pixel);
        }
    }

    void copy_out(const Pixels& pixels) {
        for (int y = 0; y < end_pixel_.y - first_pixel_.y; ++y)
            std::memcpy(job_.image.pixel(first_pixel_.x, first_pixel_.y + y),
                        &pixels[(y + grid_.margin) * side + grid_.margin],
                        (end_pixel_.x - first_pixel_.x) * Image::channels);
    }

    void shade_draft() {
        for (int row = 0; row < cells_.y; ++row) {
            for (int column = 0; column < cells_.x; ++column) {
                const glm::ivec2 at = first_pixel_ + glm::ivec2(4 * column, 2 * row);
                Packet<std::uint32_t> bytes;
                if (is_background(visibility_at(column, row))) {
                    bytes = background_of_block(at.x, at.y);
                } else {
                    const ShadedSamples samples = shade_cell(column, row);
                    bytes = job_.bytes_of(samples.color, samples.coverage);
                }
                for (int y = 0; y < std::min(2, end_pixel_.y - at.y); ++y) {
                    if (at.x + 4 <= end_pixel_.x)
                        std::memcpy(job_.image.pixel(at.x, at.y + y), &bytes[4 * y], 4 * Image::channels);
                    else
                        std::memcpy(job_.image.pixel(at.x, at.y + y), &bytes[4 * y],
                                    (end_pixel_.x - at.x) * Image::channels);
                }
            }
        }
    }

    void shade_supersampled() {
        Pixels pixels;
        PixelWriter writer(job_);
        for (int row = 0; row < cells_.y; row += 2) {
            for (int column = 0; column < cells_.x; column += 2) {
                ShadedSamples sum{Vec3f(0), 0};
                for (int i = 0; i < 4; ++i) {
                    const ShadedSamples samples = shade_cell(column + i % 2, row + i / 2);
                    sum = {sum.color + samples.color, sum.coverage + samples.coverage};
                }
                writer.add(pixels[row / 2 * side + column / 2], sum.color, sum.coverage, 0.25F / packet_size);
            }
        }
        writer.flush();
        copy_out(pixels);
    }

    /// Shades the central sample of each pixel in a block of four by two.
    void shade_centres(int left, int top, Pixels& pixels, Pixels& surfaces) {
        VisibilitySamples centres;
        if (raster_) {
            const auto middle = [&](int lane) -> const VisibilitySamples& {
                return raster_->at(left + lane % 4, top + lane / 4);
            };
            centres = {Floats([&](int lane) { return middle(lane).primitive_ids[0]; }),
                       Floats([&](int lane) { return middle(lane).inverse_depth[0]; })};
        }
        const VisibilitySamples* visibility = raster_ ? &centres : nullptr;
        Packet<std::uint32_t> bytes;
        Packet<std::uint32_t> hashes{};
        if (is_background(visibility)) {
            bytes = background_of_block(corner_.x + left, corner_.y + top);
        } else {
            const Vec2f first = Vec2f(corner_.x + left, corner_.y + top) + Vec2f(grid_.xs[0], grid_.ys[0]);
            const ShadedSamples samples =
                shade(Floats([](int lane) { return static_cast<float>(lane % 4); }) + first.x,
                      Floats([](int lane) { return lane < 4 ? 0.0F : 1.0F; }) + first.y, visibility);
            bytes = job_.bytes_of(samples.color, samples.coverage);
            hashes = from_lanes(samples.surface);
        }
        for (int y = 0; y < 2; ++y) {
            std::copy_n(&bytes[4 * y], 4, &pixels[(top + y) * side + left]);
            std::copy_n(&hashes[4 * y], 4, &surfaces[(top + y) * side + left]);
        }
    }

    /// A bit for each pixel of a packet that differs from the pixel `apart` later.
    static unsigned differ(const Pixels& pixels, const Pixels& surfaces, int first, int apart) {
        const Ints one = to_lanes(&pixels[first]);
        const Ints other = to_lanes(&pixels[first + apart]);
        const auto step = [&](int shift) { return abs((one >> shift & 255) - (other >> shift & 255)); };
        Ints largest = max(max(step(0), step(8)), max(step(16), step(24) * 255));
        where(to_lanes(&surfaces[first]) != to_lanes(&surfaces[first + apart]), largest) *= 255;
        return bits_of(to_floats(largest) > edge_threshold);
    }

    static PixelMask find_edges(const Pixels& pixels, const Pixels& surfaces) {
        PixelMask marks{};
        for (int row = 0; row + 1 < side; ++row) {
            std::uint32_t beside = 0;
            std::uint32_t below = 0;
            for (int column = 0; column < side; column += packet_size) {
                beside |= differ(pixels, surfaces, row * side + column, 1) << column;
                below |= differ(pixels, surfaces, row * side + column, side) << column;
            }
            marks[row] |= beside | beside << 1U | below;
            marks[row + 1] |= below;
        }
        return marks;
    }

    bool is_mixed(int column, int row) {
        if (raster_) return resolver_->is_mixed(raster_->at(column, row));
        return !job_.thin_sticks.empty() &&
               job_.thin_sticks[static_cast<std::size_t>(corner_.y + row) * grid_.size.width + corner_.x +
                                column];
    }

    void shade_adaptively() {
        Pixels pixels{};
        Pixels surfaces{};
        for (int top = 0; top < cells_.y; top += 2) {
            for (int left = 0; left < cells_.x; left += 4) shade_centres(left, top, pixels, surfaces);
        }
        const PixelMask steps = find_edges(pixels, surfaces);
        PixelWriter writer(job_);
        for (int row = 1; row + 1 < cells_.y; ++row) {
            for (int column = 1; column + 1 < cells_.x; ++column) {
                if ((steps[row] >> column & 1U) == 0 && !is_mixed(column, row)) continue;
                if (job_.plate != nullptr && is_background(visibility_at(column, row))) continue;
                const ShadedSamples samples = shade_cell(column, row);
                writer.add(pixels[row * side + column], samples.color, samples.coverage, 1.0F / packet_size);
            }
        }
        writer.flush();
        copy_out(pixels);
    }

    const ShadingJob& job_;
    const SampleGrid& grid_;
    glm::ivec2 corner_;
    glm::ivec2 cells_;  ///< The number of cells to shade each way, including the margin.
    glm::ivec2 first_pixel_;
    glm::ivec2 end_pixel_;
    bool is_empty_ = false;
    std::optional<VisibilityResolver> resolver_;
    std::optional<TileRaster> raster_;
};

}  // namespace

Image shade_picture(const Shader& shader, const SampleGrid& grid, const Bins* bins) {
    const Scenery& scenery = shader.surfaces().scenery;
    Image image(grid.size);
    ShadingJob job{shader, grid, bins, image};
    for (int y = 0; y < grid.size.height && shader.sky.has_uniform_rows() && scenery.volumes.empty(); ++y)
        job.background.push_back(shader.sky.is_transparent() ? 0 : pixel_bytes(shader.sky.row(y))[0]);
    if (scenery.volumes.empty()) job.plate = shader.sky.plate();
    if (bins == nullptr && grid.margin > 0) job.thin_sticks = pixels_of_thin_sticks(scenery, grid.size);
    tbb::parallel_for(0, grid.tile_count(), [&](int tile) {
        check_interrupt();
        TileShader(job, tile).shade();
    });
    return image;
}

}  // namespace oscar::renderers
