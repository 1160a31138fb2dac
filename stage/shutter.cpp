#include "stage/shutter.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/archive.hpp"

namespace oscar::inline stage {

namespace {

/// Finds `camera` in an earlier shot, so that a frame just after a cut is blurred by its own camera's motion.
Camera same_camera(const Shot& then, const Camera& camera) {
    const auto found = std::ranges::find(then.other_cameras, camera.identity, &Camera::identity);
    return then.camera.identity == camera.identity ? then.camera
           : found != then.other_cameras.end()     ? *found
                                                   : camera;
}

/// Whether the first sample tells the others, since all goes evenly from there to the shot.
bool is_motion_even(const Shot& shot) {
    const Shot first = shot_within_shutter(shot, 0);
    const Shot last = shot_within_shutter(shot, 1);
    return std::ranges::all_of(shot.shutter_samples, [&](const ShutterSample& sample) {
        const Shot then = shot_within_shutter(shot, sample.fraction);
        Shot even = blend_shots(first, last, sample.fraction);
        for (std::size_t i = 0; i < even.instances.size(); ++i) {
            RunSource* run = even.instances[i].geometry.run();
            const RunSource* true_run = then.instances[i].geometry.run();
            if (run != nullptr && true_run != nullptr &&
                std::abs(run->time - true_run->time) <= 1e-10 * std::abs(run->time))
                run->time = true_run->time;
        }
        return differing_parts(even, then).empty();
    });
}

}  // namespace

std::vector<double> shutter_sample_times(const Shot& shot, const Timeline& timeline) {
    // Eight pieces follow an arc or a bounce closely, however few ticks the shutter spans.
    constexpr std::size_t min_samples = 8;
    constexpr std::size_t max_samples = 192;
    const Range open{shot.time - shot.camera.shutter, shot.time};
    if (!(open.low < open.high) || shot.settings.quality == Quality::draft) return {};
    std::vector<double> times = timeline.knots_within(open);
    if (times.size() >= max_samples) times.assign(max_samples, 0);
    const bool are_even = times.size() < min_samples || times.size() == max_samples;
    if (!are_even) {
        times.insert(times.begin(), open.low);
        return times;
    }
    times.resize(std::max(times.size(), min_samples));
    for (std::size_t i = 0; i < times.size(); ++i)
        times[i] = std::lerp(open.low, open.high, static_cast<double>(i) / static_cast<double>(times.size()));
    return times;
}

void add_shutter_samples(Shot& shot, const Timeline& timeline) {
    const std::vector<double> times = shutter_sample_times(shot, timeline);
    if (times.empty()) return;
    std::unordered_map<Identity, std::size_t> indices;
    std::vector<std::string> now;
    for (Instance& instance : shot.instances) {
        indices[instance.identity] = now.size();
        instance.motion_path.clear();
        now.push_back(to_bytes(instance));
    }
    bool any_moves = false;
    for (const double time : times) {
        Shot then = timeline.at(time);
        ShutterSample& sample = shot.shutter_samples.emplace_back();
        // Rounded, so that the same motion has the same key at any time of the film.
        sample = {std::round((time - times[0]) / shot.camera.shutter * 1e6) / 1e6,
                  same_camera(then, shot.camera), shot.lights};
        for (Light& light : sample.lights) {
            const auto found = std::ranges::find(then.lights, light.identity, &Light::identity);
            if (found != then.lights.end()) light = *found;
        }
        for (Instance& instance : then.instances) {
            const auto entry = indices.find(instance.identity);
            instance.motion_path.clear();
            if (entry != indices.end() && to_bytes(instance) != now[entry->second])
                sample.changed.push_back({entry->second, std::move(instance)});
        }
        any_moves = any_moves || !sample.changed.empty() ||
                    to_bytes(sample.camera, sample.lights) != to_bytes(shot.camera, shot.lights);
    }
    if (!any_moves) return shot.shutter_samples.clear();
    // Each sample costs the renderer time.
    if (timeline.knots_within({times[0], shot.time}).empty() && is_motion_even(shot))
        shot.shutter_samples.resize(1);
}

Shot shot_within_shutter(const Shot& shot, double fraction) {
    const auto at = [&](auto sample) {
        Shot then = shot;
        then.shutter_samples.clear();
        if (sample == shot.shutter_samples.end()) return then;
        then.camera = sample->camera;
        then.lights = sample->lights;
        for (const ShutterSample::Change& change : sample->changed)
            then.instances[change.index] = change.instance;
        return then;
    };
    const auto after = std::ranges::upper_bound(shot.shutter_samples, fraction, {}, &ShutterSample::fraction);
    if (after == shot.shutter_samples.begin() || fraction >= 1) return at(after);
    const double before = (after - 1)->fraction;
    return blend_shots(
        at(after - 1), at(after),
        (fraction - before) / ((after != shot.shutter_samples.end() ? after->fraction : 1) - before));
}

}  // namespace oscar::inline stage
