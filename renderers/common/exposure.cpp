#include "renderers/common/exposure.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <numbers>
#include <ranges>

#include "base/archive.hpp"
#include "geometry/store/geometry_store.hpp"
#include "renderers/common/near_plane.hpp"
#include "renderers/common/plate.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "stage/shutter.hpp"

namespace oscar::renderers {

namespace {

/// The corners of the geometry's bounding box, in its local coordinates.
std::vector<Vec3> corners_of(const Geometry& geometry) {
    return geometry.common().bounds().grown(geometry.sphere_radius()).corners();
}

/// The farthest that any point moves, in the geometry's units. An estimate if the point counts differ.
double deformation(const Geometry& from, const Geometry& to) {
    const std::size_t count = to.common().points.size();
    if (from.common().points.size() != count) return 0.02 * to.common().bounds().radius();
    double farthest = 0;
    for (std::size_t i = 0; i < count; ++i)
        farthest = std::max(farthest, glm::distance(from.common().position(i), to.common().position(i)));
    return farthest + std::abs(from.sphere_radius() - to.sphere_radius());
}

/// A pass's sub-pixel offset along one axis. The pass counts are primes, so any stride visits each offset
/// once. The start is the one least correlated with time, or the jitter would lengthen motion streaks.
double pixel_jitter_of(int pass, int passes, int stride) {
    const auto shift = [&](int start, int step) {
        return ((start + step * stride) % passes + 0.5) / passes - 0.5;
    };
    const auto drift = [&](int start) {
        double sum = 0;
        for (int step = 0; step < passes; ++step) sum += step * shift(start, step);
        return std::abs(sum);
    };
    return shift(std::ranges::min(std::views::iota(0, passes), {}, drift), pass);
}

LensSample lens_sample_of(int pass, int passes) {
    const int turn = pass * static_cast<int>(0.38 * passes) % passes;
    const double angle = turn * std::numbers::pi * (3 - std::sqrt(5.0));
    return {std::sqrt((turn + 0.5) / passes) * Vec2(std::cos(angle), std::sin(angle)),
            {pixel_jitter_of(pass, passes, static_cast<int>(0.3 * passes)),
             pixel_jitter_of(pass, passes, static_cast<int>(0.55 * passes + 1))}};
}

}  // namespace

Exposure::Exposure(const Shot& shot, std::span<const GeometryPtr> geometry, geometry::GeometryStore& store)
    : shot_(shot), geometry_(geometry), store_(store), moves_(geometry.size()), deforms_(geometry.size()) {
    for (const ShutterSample& shutter_sample : shot.shutter_samples) {
        for (const auto& [index, instance] : shutter_sample.changed) {
            moves_[index] = true;
            deforms_[index] =
                deforms_[index] || store.key(instance.geometry) != store.key(shot.instances[index].geometry);
        }
    }
    if (!shot.shutter_samples.empty()) motion_in_pixels_ = measure_motion();
}

double Exposure::measure_motion() const {
    const double pixels = shot_.settings.size.height / 2.0;
    const Camera& camera = shot_.camera;
    const auto is_like = [&](const ShutterSample& one) {
        return hash_of(one.camera.position, one.camera.focal_point, one.camera.up, one.camera.view_angle) ==
               hash_of(camera.position, camera.focal_point, camera.up, camera.view_angle);
    };
    const bool camera_moves = !std::ranges::all_of(shot_.shutter_samples, is_like);
    std::vector<Shot> moments;
    moments.reserve(shot_.shutter_samples.size() + 1);
    for (const ShutterSample& shutter_sample : shot_.shutter_samples)
        moments.push_back(shot_within_shutter(shot_, shutter_sample.fraction));
    moments.push_back(shot_within_shutter(shot_, 1));
    const auto length_of = [&](const auto& point_in) {
        double length = 0;
        for (std::size_t i = 1; i < moments.size(); ++i) {
            const auto from = moments[i - 1].camera.project(point_in(moments[i - 1]));
            const auto to = moments[i].camera.project(point_in(moments[i]));
            if (from && to) length += glm::distance(*from, *to) * pixels;
        }
        return length;
    };

    // A light that changes may move a shadow by any amount.
    double longest = hash_of(moments.front().lights) != hash_of(shot_.lights) ? 8 : 0;
    const Vec3 far_ahead = glm::mix(camera.position, camera.focal_point, 100.0);
    longest = std::max(longest, length_of([&](const Shot&) { return far_ahead; }));
    for (std::size_t i = 0; i < geometry_.size(); ++i) {
        if (!moves_[i] && !camera_moves) continue;
        const double own =
            deforms_[i] ? deformation(*store_.build(moments[0].instances[i].geometry), *geometry_[i]) *
                              glm::length(shot_.instances[i].transform[0]) / camera.half_height() * pixels
                        : 0;
        for (const Vec3& corner : corners_of(*geometry_[i]))
            longest = std::max(longest, own + length_of([&](const Shot& then) {
                                            return transform_point(then.instances[i].transform, corner);
                                        }));
    }
    return longest;
}

double Exposure::measure_defocus() const {
    const Camera& camera = shot_.camera;
    if (camera.aperture == 0 || shot_.settings.quality == Quality::draft) return 0;
    const double focus = camera.focus.value_or(camera.distance());
    const Vec3 ahead = -camera.axes()[2];
    const double far_off = confusion_diameter(shot_, infinity);
    double widest = shot_.environment && shot_.environment->is_backdrop ? far_off : 0;
    for (std::size_t i = 0; i < geometry_.size(); ++i) {
        if (shot_.instances[i].is_ground) widest = std::max(widest, far_off);
        for (const Vec3& corner : corners_of(*geometry_[i])) {
            const double depth = std::max(
                glm::dot(transform_point(shot_.instances[i].transform, corner) - camera.position, ahead),
                focus / 10);
            widest = std::max(widest, confusion_diameter(shot_, depth));
        }
    }
    return widest;
}

Exposure::Moment Exposure::moment_at(double fraction) const {
    Moment moment{shot_within_shutter(shot_, fraction), {geometry_.begin(), geometry_.end()}};
    for (std::size_t i = 0; i < geometry_.size() && fraction < 1; ++i) {
        if (deforms_[i]) moment.geometry[i] = store_.build(moment.shot.instances[i].geometry);
    }
    return moment;
}

Scenery Exposure::scenery_of(const Shot& shot, std::span<const GeometryPtr> geometry,
                             const LensSample& lens_sample) const {
    Scenery scenery(shot, geometry, store_.file_shapes.get(), lens_sample);
    scenery.set_lines_aside();
    cut_at_near_plane(scenery);
    scenery.rescale_for_floats();
    return scenery;
}

void Exposure::with_scenery_at(double fraction, const LensSample& lens_sample,
                               const std::function<void(const Scenery&)>& use) const {
    if (shot_.shutter_samples.empty() || fraction >= 1) return use(scenery_of(shot_, geometry_, lens_sample));
    const Moment then = moment_at(fraction);
    use(scenery_of(then.shot, then.geometry, lens_sample));
}

Image Exposure::integrate(const std::function<Image(const Scenery&, bool)>& draw) const {
    const double defocus = measure_defocus();
    Image image;
    if (motion_in_pixels_ < min_motion && defocus < min_defocus) {
        with_scenery_at(1, {}, [&](const Scenery& scenery) { image = draw(scenery, false); });
        return image;
    }
    constexpr std::array counts{11, 17, 23, 31};
    const int passes = *std::lower_bound(counts.begin(), counts.end() - 1,
                                         std::max(motion_in_pixels_ / 1.5, defocus * defocus / 4));
    const Size size = shot_.settings.size;
    std::vector<glm::vec4> sums(static_cast<std::size_t>(size.width) * size.height, glm::vec4(0));
    const auto for_each_pixel = [&](const auto& work) {
        tbb::parallel_for(0, size.height, [&](int y) {
            for (int x = 0; x < size.width; ++x)
                work(sums[static_cast<std::size_t>(y) * size.width + x], image.pixel(x, y));
        });
    };
    for (int pass = 0; pass < passes; ++pass) {
        with_scenery_at((pass + 0.5) / passes, lens_sample_of(pass, passes),
                        [&](const Scenery& scenery) { image = draw(scenery, true); });
        for_each_pixel([](glm::vec4& sum, const std::uint8_t* pixel) { sum += decode_pixel(pixel); });
    }
    for_each_pixel([&](const glm::vec4& sum, std::uint8_t* pixel) {
        encode_pixel(pixel, sum / static_cast<float>(passes));
    });
    return image;
}

}  // namespace oscar::renderers
