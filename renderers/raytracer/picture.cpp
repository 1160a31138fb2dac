#include "renderers/raytracer/picture.hpp"

#include <cstring>

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "renderers/blur/sample_recording.hpp"
#include "renderers/common/thin_sticks.hpp"
#include "renderers/raster/eights.hpp"
#include "renderers/raster/visibility_resolver.hpp"
#include "renderers/shading/pixel_bytes.hpp"

// A draft shades the one sample of each pixel, and final quality all 32. Standard quality shades the middle
// one of eight, and all of them where they see different surfaces or a neighbour has another colour.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Within one surface, a colour step up to this size, out of 255, is not antialiased.
constexpr int edge_threshold = 8;

/// What all tiles share.
struct ShadingJob {
    const Shader& shader;
    const SampleGrid& grid;
    const Bins* bins;
    Image& image;
    SampleRecording* recording;
    /// Each row's background pixel; empty unless the background is uniform along rows.
    std::vector<std::uint32_t> background;
    const Image* plate = nullptr;   ///< In place of that, the pixels of a backdrop.
    std::vector<bool> thin_sticks;  ///< A flag for each pixel, used only when there are no bins.
    std::vector<bool> are_even;     ///< See `Shader::even_instances`.

    bool knows_background() const { return plate != nullptr || !background.empty(); }
    /// Copies the background of some pixels of a row. Those beyond the picture repeat its edge.
    void copy_background(int x, int y, int count, void* to) const {
        auto* bytes = static_cast<std::uint8_t*>(to);
        y = std::clamp(y, 0, grid.size.height - 1);
        if (plate == nullptr) {
            const std::uint32_t pixel = background[y];
            for (int i = 0; i < count; ++i) std::memcpy(bytes + i * sizeof pixel, &pixel, sizeof pixel);
            return;
        }
        for (int i = 0; i < count; ++i)
            std::memcpy(bytes + i * Image::channels,
                        plate->pixel(std::clamp(x + i, 0, grid.size.width - 1), y), Image::channels);
    }
    Packet<std::uint32_t> bytes_of(const Vectors& color, const Floats& coverage) const {
        return from_lanes(shader.sky.is_transparent() ? pixel_bytes(color, coverage) : pixel_bytes(color));
    }
};

/// Between the channels of two pixels. Any step in alpha counts as large.
HWY_INLINE Ints largest_step(const Ints& one, const Ints& other) {
    const auto step = [&](int shift) { return abs((one >> shift & 255) - (other >> shift & 255)); };
    return max(max(step(0), step(8)), max(step(16), step(24) << 8));
}

/// The sums of pixels' samples, which wait to be encoded a packet at a time.
struct PixelSums {
    GatheredVectors colors;
    Packet<float> coverages{};
    Packet<int> places{};
    int count = 0;
};

class TileShader {
public:
    TileShader(const ShadingJob& job, int tile)
        : job_(job),
          grid_(job.grid),
          corner_(grid_.corner_of(tile)),
          cells_(grid_.cells_of(tile)),
          origin_(Vec2f(corner_) * grid_.cell),
          first_pixel_(Vec2f(corner_ + grid_.margin) * grid_.cell),
          end_pixel_(glm::min(glm::ivec2(Vec2f(corner_ + grid_.tile_side - grid_.margin) * grid_.cell),
                              {grid_.size.width, grid_.size.height})) {
        if (job.recording != nullptr) recorder.emplace(*job.recording, tile, first_pixel_, end_pixel_);
        if (job.bins == nullptr) return;
        layers_ = draw_tile(*job.bins, tile);
        resolver_.emplace(*job.bins);
        samples_.resize(layers_.size());
        hits_.resize(std::max<std::size_t>(layers_.size(), 1));
    }

    void shade() {
        if (job_.bins != nullptr && layers_.empty() && job_.knows_background()) {
            for (int y = first_pixel_.y; y < end_pixel_.y; ++y)
                job_.copy_background(first_pixel_.x, y, end_pixel_.x - first_pixel_.x,
                                     job_.image.pixel(first_pixel_.x, y));
            return;
        }
        if (grid_.cell.y > 1) {
            shade_draft();
        } else if (grid_.cell.y < 1) {
            shade_supersampled();
        } else {
            shade_adaptively();
        }
        for (int y = first_pixel_.y; y < end_pixel_.y; ++y)
            std::memcpy(job_.image.pixel(first_pixel_.x, y),
                        &pixels_[(y - origin_.y) * width + first_pixel_.x - origin_.x],
                        (end_pixel_.x - first_pixel_.x) * Image::channels);
    }

    std::optional<TileRecorder> recorder;

private:
    /// No tile is larger than this, in pixels.
    static constexpr int width = 64;
    static constexpr int height = 64;
    /// With room to read a packet from the last.
    using Pixels = std::array<std::uint32_t, width * height + packet_size>;
    using PixelMask = std::array<std::uint64_t, height>;  ///< A bit for each pixel.

    /// Whether `samples_` see only a background that need not be shaded.
    bool is_background() const {
        return job_.bins != nullptr && job_.knows_background() &&
               std::ranges::none_of(samples_, [](const VisibilitySamples& layer) { return layer.any(); });
    }

    /// Shades what `samples_` see, or else what rays do.
    ShadedSamples shade(const Floats& xs, const Floats& ys) {
        const Rays rays = job_.shader.surfaces().camera_rays(xs, ys);
        std::size_t count = 0;
        for (const VisibilitySamples& layer : samples_) {
            if (layer.any() || &layer == &samples_.back()) resolver_->resolve(layer, rays, hits_[count++]);
        }
        const std::span<const Hits> hits = std::span(hits_).first(samples_.empty() ? hits_.size() : count);
        const ShadedSamples shaded = job_.shader.shade(xs, ys, rays, hits);
        if (recorder) recorder->add(xs, ys, rays, hits, shaded);
        return shaded;
    }

    void read_cell(int column, int row) {
        for (std::size_t i = 0; i < layers_.size(); ++i)
            samples_[i] = layers_[i]->at(SampleLayer::index_of(column, row));
    }

    ShadedSamples shade_cell(int column, int row) {
        return shade(grid_.xs_of(corner_.x + column), grid_.ys_of(corner_.y + row));
    }

    void shade_draft() {
        constexpr glm::ivec2 block = SampleGrid::block;
        for (int row = 0; row < cells_.y; ++row) {
            for (int column = 0; column < cells_.x; ++column) {
                const glm::ivec2 at = glm::ivec2(column, row) * block;
                const auto line = [&](int y) { return &pixels_[(at.y + y) * width + at.x]; };
                read_cell(column, row);
                if (is_background()) {
                    for (int y = 0; y < block.y; ++y)
                        job_.copy_background(origin_.x + at.x, origin_.y + at.y + y, block.x, line(y));
                    continue;
                }
                const ShadedSamples samples = shade_cell(column, row);
                const Packet<std::uint32_t> bytes = job_.bytes_of(samples.color, samples.coverage);
                for (int y = 0; y < block.y; ++y) std::copy_n(&bytes[block.x * y], block.x, line(y));
            }
        }
    }

    void shade_supersampled() {
        for (int y = 0; y < end_pixel_.y - origin_.y; ++y) {
            std::array<glm::vec4, width> sums{};
            for (int i = 0; i < 2 * cells_.x; ++i) {
                read_cell(i / 2, 2 * y + i % 2);
                const ShadedSamples samples = shade_cell(i / 2, 2 * y + i % 2);
                const GatheredVectors colors = gathered(samples.color);
                const Packet<float> coverages = from_lanes(samples.coverage);
                for (int lane = 0; lane < packet_size; ++lane)
                    sums[(i / 2 * packet_size + lane) / 16] +=
                        glm::vec4(colors.get(lane), coverages[lane]) / 32.0F;
            }
            for (int x = 0; x < end_pixel_.x - origin_.x; x += packet_size) {
                const auto channel = [&](int i) {
                    return Floats([&](int lane) { return sums[x + lane][i]; });
                };
                std::ranges::copy(job_.bytes_of({channel(0), channel(1), channel(2)}, channel(3)),
                                  &pixels_[y * width + x]);
            }
        }
    }

    /// On a large plain triangle, such as a floor, every other row is the mean of those beside it, where they
    /// hardly differ. Returns false if these pixels must be shaded.
    bool fill_from_neighbours(int x, int y) {
        if (layers_.size() != 1 || recorder) return false;
        const int primitive_id = samples_[0].primitive_ids[0];
        if (primitive_id == 0 || any_of(samples_[0].primitive_ids != primitive_id)) return false;
        const auto sole_id = [&](int row) -> int& { return sole_ids_[(row * width + x) / packet_size]; };
        sole_id(y) = primitive_id;
        if (y % 2 == 0 || sole_id(y - 1) != primitive_id || sole_id(y + 1) != primitive_id ||
            !job_.are_even[job_.bins->instance_with(primitive_id).instance_id])
            return false;
        const Ints above = to_lanes(&pixels_[(y - 1) * width + x]);
        const Ints below = to_lanes(&pixels_[(y + 1) * width + x]);
        if (any_of(largest_step(above, below) > 2)) return false;
        std::ranges::copy(from_lanes((above & below) + ((above ^ below) >> 1 & 0x7F7F7F7F)),
                          &pixels_[y * width + x]);
        return true;
    }

    /// Shades the central sample of each of a packet of pixels in a row. Returns a bit for each whose other
    /// samples see something else.
    unsigned shade_centres(int x, int y, Pixels& surfaces) {
        const int first = SampleLayer::index_of(0, y) + 8 * x;
        const Ints centres = (lane_numbers() << 3) + first;
        unsigned mixed = 0;
        for (std::size_t i = 0; i < layers_.size(); ++i) {
            samples_[i].primitive_ids = gather(layers_[i]->primitive_ids.data(), centres);
            samples_[i].inverse_depth =
                samples_[i].any() ? gather(layers_[i]->inverse_depths.data(), centres) : 0;
            mixed |= resolver_->mixed_pixels(*layers_[i], first, samples_[i]);
        }
        for (int lane = 0; lane < packet_size && !job_.thin_sticks.empty(); ++lane) {
            const glm::ivec2 at =
                glm::clamp(origin_ + glm::ivec2(x + lane, y), glm::ivec2(0), end_pixel_ - 1);
            if (job_.thin_sticks[static_cast<std::size_t>(at.y) * grid_.size.width + at.x])
                mixed |= 1U << lane;
        }
        std::uint32_t* bytes = &pixels_[y * width + x];
        if (is_background()) {
            job_.copy_background(origin_.x + x, origin_.y + y, packet_size, bytes);
            return mixed;
        }
        if (mixed == 0 && fill_from_neighbours(x, y)) return 0;
        const ShadedSamples samples = shade(lane_indices() + (static_cast<float>(origin_.x + x) + centre_.x),
                                            static_cast<float>(origin_.y + y) + centre_.y);
        std::ranges::copy(job_.bytes_of(samples.color, samples.coverage), bytes);
        std::ranges::copy(from_lanes(samples.surface), &surfaces[y * width + x]);
        return mixed;
    }

    /// A bit for each pixel of a packet that differs from the pixel `apart` later.
    std::uint64_t differ(const Pixels& surfaces, int first, int apart) const {
        const Ints largest = largest_step(to_lanes(&pixels_[first]), to_lanes(&pixels_[first + apart]));
        return bits_of(largest > choose(to_lanes(&surfaces[first]) != to_lanes(&surfaces[first + apart]),
                                        Ints(0), edge_threshold));
    }

    void mark_steps(const Pixels& surfaces, PixelMask& marks) const {
        for (int y = 0; y + 1 < cells_.y; ++y) {
            std::uint64_t beside = 0;
            std::uint64_t below = 0;
            for (int x = 0; x < cells_.x * eights_in_packet; x += packet_size) {
                beside |= differ(surfaces, y * width + x, 1) << x;
                below |= differ(surfaces, y * width + x, width) << x;
            }
            marks[y] |= beside | beside << 1U | below;
            marks[y + 1] |= below;
        }
    }

    /// Shades all the samples of a packet's worth of pixels.
    void shade_eights(const std::array<glm::ivec2, eights_in_packet>& at) {
        const auto first = [&](int pixel) { return SampleLayer::index_of(0, at[pixel].y) + 8 * at[pixel].x; };
        for (std::size_t i = 0; i < layers_.size(); ++i) {
            const SampleLayer& layer = *layers_[i];
            samples_[i] = {
                load_eights<Ints>([&](int pixel) { return &layer.primitive_ids[first(pixel)]; }),
                load_eights<Floats>([&](int pixel) { return &layer.inverse_depths[first(pixel)]; })};
        }
        std::array<float, eights_in_packet> lefts;
        std::array<float, eights_in_packet> tops;
        for (int pixel = 0; pixel < eights_in_packet; ++pixel) {
            lefts[pixel] = static_cast<float>(origin_.x + at[pixel].x - pixel);
            tops[pixel] = static_cast<float>(origin_.y + at[pixel].y);
        }
        const ShadedSamples samples = shade(grid_.xs * grid_.cell.x + eightfold<Floats>(lefts.data()),
                                            grid_.ys + eightfold<Floats>(tops.data()));
        const GatheredVectors colors =
            gathered({sums_of_eights(samples.color.x), sums_of_eights(samples.color.y),
                      sums_of_eights(samples.color.z)});
        const Packet<float> coverages = from_lanes(sums_of_eights(samples.coverage));
        for (int pixel = 0; pixel < eights_in_packet; ++pixel, ++sums_.count) {
            sums_.colors.set(sums_.count, colors.get(8 * pixel));
            sums_.coverages[sums_.count] = coverages[8 * pixel];
            sums_.places[sums_.count] = at[pixel].y * width + at[pixel].x;
        }
        if (sums_.count == packet_size) write_sums();
    }

    void write_sums() {
        const Packet<std::uint32_t> bytes =
            job_.bytes_of(sums_.colors.lanes() * Floats(0.125F), to_lanes(sums_.coverages.data()) * 0.125F);
        for (int i = 0; i < sums_.count; ++i) pixels_[sums_.places[i]] = bytes[i];
        sums_.count = 0;
    }

    void shade_adaptively() {
        Pixels surfaces;
        std::fill_n(pixels_.begin(), cells_.y * width + packet_size, 0);
        std::fill_n(surfaces.begin(), cells_.y * width + packet_size, 0);
        PixelMask marks{};
        for (const int first_row : {0, 1}) {
            for (int y = first_row; y < cells_.y; y += 2) {
                for (int x = 0; x < cells_.x * eights_in_packet; x += packet_size)
                    marks[y] |= std::uint64_t{shade_centres(x, y, surfaces)} << x;
            }
        }
        mark_steps(surfaces, marks);

        const glm::ivec2 first = first_pixel_ - origin_;
        const glm::ivec2 end = end_pixel_ - origin_;
        const std::uint64_t inside = (std::uint64_t{1} << end.x) - (std::uint64_t{1} << first.x);
        std::array<glm::ivec2, eights_in_packet> waiting;
        int count = 0;
        for (int y = first.y; y < end.y; ++y) {
            for (std::uint64_t rest = marks[y] & inside; rest != 0; rest &= rest - 1) {
                std::fill(waiting.begin() + count, waiting.end(), glm::ivec2(std::countr_zero(rest), y));
                count = (count + 1) % eights_in_packet;
                if (count == 0) shade_eights(waiting);
            }
        }
        if (count > 0) shade_eights(waiting);
        write_sums();
    }

    const ShadingJob& job_;
    const SampleGrid& grid_;
    glm::ivec2 corner_;
    glm::ivec2 cells_;   ///< The number of cells to shade each way, including the margin.
    glm::ivec2 origin_;  ///< The pixel at `corner_`.
    glm::ivec2 first_pixel_;
    glm::ivec2 end_pixel_;
    Vec2f centre_ = Vec2f(grid_.xs[0], grid_.ys[0]) * grid_.cell;  ///< Where a pixel's first sample lies.
    TileLayers layers_;
    std::optional<VisibilityResolver> resolver_;
    std::vector<VisibilitySamples> samples_;  ///< What each layer has for the packet in hand.
    std::vector<Hits> hits_;
    std::array<int, width * height / packet_size> sole_ids_{};  ///< For packets that see one primitive.
    PixelSums sums_;
    Pixels pixels_;
};

}  // namespace

Image shade_picture(const Shader& shader, const SampleGrid& grid, const Bins* bins,
                    SampleRecording* recording) {
    const Scenery& scenery = shader.surfaces().scenery;
    Image image(grid.size);
    ShadingJob job{shader, grid, bins, image, recording};
    for (int y = 0; y < grid.size.height && shader.sky.has_uniform_rows() && scenery.volumes.empty(); ++y)
        job.background.push_back(shader.sky.is_transparent() ? 0 : pixel_bytes(shader.sky.rows()[y])[0]);
    if (scenery.volumes.empty()) job.plate = shader.sky.plate();
    if (bins == nullptr && grid.margin > 0) job.thin_sticks = pixels_of_thin_sticks(scenery, grid.size);
    job.are_even = shader.even_instances();
    if (recording != nullptr) recording->start(shader, grid.tile_count());
    for_each_index(grid.tile_count(), [&](std::size_t tile) {
        check_interrupt();
        TileShader tile_shader(job, tile);
        tile_shader.shade();
        if (tile_shader.recorder) tile_shader.recorder->finish(image);
    });
    return image;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
