#include "renderers/blur/blur.hpp"

#include <map>
#include <numbers>
#include <numeric>

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "renderers/blur/blurred_frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

constexpr int max_pictures = 32;
// What one picture can stand for, in pixels.
constexpr double max_bend = 0.5;
constexpr double max_streak = 32;
constexpr double max_parallax = 20;

/// How one picture is held against another.
struct Tolerance {
    int block;        ///< Means are compared, over blocks of pixels with this side.
    double mismatch;  ///< What each picture makes up for, in 8-bit levels.
};

/// Reprojected edges and soft shadows alone give a mismatch of about 7. What is seen through or in a surface
/// moves wrongly with it, which smears its detail, and a volume is not reprojected at all.
Tolerance tolerance_for(const Scenery& scenery) {
    Tolerance tolerance{8, scenery.volumes.empty() ? 4.5 : 1};
    for (const Scenery::SceneInstance& object : scenery.instances) {
        const Material& material = object.instance->material;
        if (material.opacity < 1) return {2, std::min(tolerance.mismatch, 1.5)};
        if (material.finish) tolerance.mismatch = std::min(tolerance.mismatch, 3.5);
    }
    return tolerance;
}

struct SharpPicture {
    ExposureShare share;
    Image image;
    SampleRecording recording;
    Tolerance tolerance;

    ReprojectionPass pass_to(const ExposureSample& sample, int number) const {
        return {static_cast<float>((sample.time - share.picture.time) / (share.times.high - share.times.low)),
                (sample.lens - share.picture.lens) * Vec2(1, -1), sample_number(number)};
    }
};

int power_of_two(double at_least, int most) {
    return static_cast<int>(
        std::bit_ceil(static_cast<unsigned>(std::ceil(std::clamp<double>(at_least, 1, most)))));
}

/// How far to smooth between so many points on the lens, as a fraction of its radius.
double gap_between(int passes) {
    return 1.4 * std::sqrt(std::numbers::pi / passes);
}

/// How many passes over the whole exposure leave no steps to be seen in a tile.
double passes_needed(const Reprojection::Surroundings& around, const ExposureShares& shares) {
    const double at_full_contrast =
        std::max({2.0 * around.streak * shares.intervals, around.parallax > 0.5F ? 64.0 : 32.0,
                  16 * std::sqrt(double{around.parallax})});
    // Wherever an edge can be seen, each picture must show all the samples of its pixels.
    const double for_edges = around.contrast > 16 ? shares.count() * pixel_samples : 0;
    return std::max(at_full_contrast * std::clamp(around.contrast / 200.0, 0.25, 1.0), for_edges);
}

/// The sum, over a tile's blocks of pixels, of the fourth power of their mean difference from a picture.
/// Means ignore an edge that is sampled differently, and the power lets a small mirror count.
double mismatch_in_tile(const TileLight& light, const TileLight::Plane& guessed, const Image& picture,
                        glm::ivec2 corner, glm::ivec2 size, int block) {
    double sum = 0;
    for (int top = 0; top < size.y; top += block) {
        for (int x = 0; x < size.x; x += packet_size) {
            Channels differences{0, 0, 0, 0};
            for (int y = top; y < std::min(top + block, size.y); ++y) {
                const int index = y * TileLight::side + x;
                const Channels truth =
                    roots_of_pixels(load_pixels(picture, corner.x + x, corner.y + y, size.x - x));
                // Within a share far less is uncovered than between two pictures.
                const Floats weight =
                    choose(lane_numbers() < size.x - x, 1 - 0.75F * to_lanes(&guessed[index]), 0);
                for (int i = 0; i < 4; ++i)
                    differences[i] += (sqrt(to_lanes(&light.channels[i][index])) - truth[i]) * weight;
            }
            for (int first = 0; first < packet_size; first += block) {
                const LaneMask lanes = lane_numbers() >= first && lane_numbers() < first + block;
                double largest = 0;
                for (const Floats& difference : differences)
                    largest = std::max<double>(largest, std::abs(hsum(choose(lanes, difference, 0))));
                largest *= 255.0 / (block * block);
                sum += largest * largest * largest * largest * block * block;
            }
        }
    }
    return sum;
}

/// How badly one picture predicts another, in 8-bit levels.
double mismatch(const SharpPicture& from, const SharpPicture& to) {
    const std::array passes{from.pass_to(to.share.picture, 0)};
    const Reprojection reprojection(from.image, from.recording, passes);
    const TileGrid& grid = reprojection.grid;
    std::vector<double> sums(grid.count());
    for_each_index(sums.size(), [&](std::size_t tile) {
        if (reprojection.surroundings(tile).is_unchanged() && grid.are_alike(tile, from.image, to.image))
            return;
        const auto light = std::make_unique_for_overwrite<TileLight>();
        TileLight::Plane guessed;
        reprojection.draw(tile, passes, *light, &guessed);
        sums[tile] = mismatch_in_tile(*light, guessed, to.image, grid.corner_of(tile), grid.size_of(tile),
                                      from.tolerance.block);
    });
    return std::pow(std::accumulate(sums.begin(), sums.end(), 0.0) / grid.size.x / grid.size.y, 0.25);
}

class Blur {
public:
    Blur(const Exposure& exposure, const DrawSharp& draw, double streak, double defocus)
        : exposure_(exposure), draw_(draw), streak_(streak), defocus_(defocus) {}

    Image draw() {
        shares_.divide(2, streak_, defocus_);
        std::array<std::optional<SharpPicture>, 2> trials{take_picture(0), take_picture(1)};
        if (refine_shares(*trials[0], *trials[1])) trials = {};
        std::optional<BlurredFrame> frame;
        for (int index = 0; index < shares_.count(); ++index) {
            const SharpPicture picture =
                index < 2 && trials[index] ? std::move(*trials[index]) : take_picture(index);
            if (!frame) frame.emplace(picture.image, shares_.count());
            add_share(*frame, picture, index);
        }
        return std::move(*frame).finish();
    }

private:
    /// So many pictures antialias each other, if each takes one of the samples of standard quality.
    bool takes_drafts() const { return shares_.count() == max_pictures; }

    SharpPicture take_picture(int index) const {
        const ExposureShare share = shares_.share(index);
        const Vec2 aside = takes_drafts() ? Vec2(sample_position(sample_number(index))) - 0.5 : Vec2(0);
        const LensSample lens_sample{share.picture.lens, aside * Vec2(-1, 1)};
        const Exposure::Moment moment = exposure_.moment_at(streak_ > 0 ? share.picture.time : 1);
        const Scenery scenery = exposure_.scenery_of(moment.shot, moment.geometry, lens_sample);
        const MotionVectors motion(exposure_, moment, scenery, share, lens_sample);
        SampleRecording recording(motion);
        Image image = draw_(scenery, takes_drafts() ? Quality::draft : Quality::standard, &recording);
        return {share, std::move(image), std::move(recording), tolerance_for(scenery)};
    }

    /// Divides the shares as finely as two trial pictures show is needed. Returns whether they have changed.
    bool refine_shares(const SharpPicture& first, const SharpPicture& second) {
        float bend = 0;
        Vec3f shift(0);
        for (const SharpPicture* picture : {&first, &second}) {
            for (const SampleRecording::Tile& tile : picture->recording.tiles) {
                bend = std::max(bend, tile.bend);
                for (const SamplePatch& patch : tile.patches)
                    shift = glm::max(shift, glm::max(-patch.least_shift, patch.most_shift));
            }
        }
        // A path that curves is nearer to straight by the square of the number of its pieces.
        const int intervals = power_of_two(
            shares_.intervals * std::max(std::sqrt(bend / max_bend), std::max(shift.x, shift.y) / max_streak),
            max_pictures);
        const double sectors = std::pow(shift.z / max_parallax, 2);
        const double for_mismatch = mismatch(first, second) / first.tolerance.mismatch;
        const int wanted =
            power_of_two(std::max(intervals * std::max(sectors, 1.0), for_mismatch), max_pictures);
        if (wanted <= shares_.count() && intervals <= shares_.intervals) return false;
        shares_ = {.intervals = intervals};
        shares_.divide(wanted, streak_, defocus_);
        return true;
    }

    void add_share(BlurredFrame& frame, const SharpPicture& picture, int index) const {
        // For each number of passes over the whole exposure, this picture's.
        std::map<int, std::vector<ReprojectionPass>> passes;
        std::vector<ReprojectionPass> all;
        const int fewest = std::max(2 * shares_.count(), pixel_samples);
        for (int total = fewest; total <= ExposureShares::max_samples; total *= 2) {
            int number = index * total / shares_.count();
            // Smoothing over the gaps widens a disc, so the lens is narrowed to match.
            const double narrowing = std::sqrt(1 - std::pow(gap_between(total), 2) / 2);
            for (ExposureSample sample : shares_.samples(index, total)) {
                sample.lens *= narrowing;
                all.push_back(picture.pass_to(sample, number++));
                passes[total].push_back(all.back());
            }
        }
        const Reprojection reprojection(picture.image, picture.recording, all);
        for_each_index(reprojection.grid.count(), [&](std::size_t tile) {
            check_interrupt();
            const Reprojection::Surroundings& around = reprojection.surroundings(tile);
            if (around.is_unchanged()) return frame.add_unchanged(tile, picture.image);
            const int total =
                std::max(power_of_two(passes_needed(around, shares_), ExposureShares::max_samples), fewest);
            const auto light = std::make_unique_for_overwrite<TileLight>();
            reprojection.draw(tile, passes.at(total), *light);
            frame.add(tile, *light, static_cast<float>(gap_between(total)));
        });
    }

    const Exposure& exposure_;
    const DrawSharp& draw_;
    // The longest and the widest that there may be, in pixels, or 0 if too little to see.
    double streak_;
    double defocus_;
    ExposureShares shares_;
};

}  // namespace

Image draw_exposure(const Exposure& exposure, const DrawSharp& draw) {
    const double streak = exposure.motion_in_pixels();
    const double defocus = exposure.measure_defocus();
    if (streak >= min_motion || defocus >= min_defocus)
        return Blur(exposure, draw, streak >= min_motion ? streak : 0, defocus).draw();
    Image image;
    exposure.with_scenery_at(1, {}, [&](const Scenery& scenery) {
        image = draw(scenery, scenery.shot.settings.quality, nullptr);
    });
    return image;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
