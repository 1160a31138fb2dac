#include "stage/shutter.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/archive.hpp"

namespace oscar {

namespace {

/// The times of the shutter samples. Between two of them, motion is uniform and rotations are small.
std::vector<double> times_of_moments(const Timeline& timeline, const Range& open) {
    constexpr std::size_t most = 192;
    std::vector<double> times{open.low};
    for (const double time : timeline.knots_within(open)) times.push_back(time);
    if (times.size() <= most) return times;
    times.resize(most);
    for (std::size_t i = 0; i < most; ++i)
        times[i] = std::lerp(open.low, open.high, static_cast<double>(i) / most);
    return times;
}

/// Finds `camera` in an earlier shot, so that a frame just after a cut is blurred by its own camera's motion.
View same_camera(const Shot& then, const View& camera) {
    const auto found = std::ranges::find(then.other_cameras, camera.identity, &View::identity);
    return then.camera.identity == camera.identity ? then.camera
           : found != then.other_cameras.end()     ? *found
                                                   : camera;
}

}  // namespace

void open_shutter(Shot& shot, const Timeline& timeline) {
    const Range open{shot.time - shot.camera.shutter, shot.time};
    if (!(open.low < open.high) || shot.settings.quality == Quality::draft) return;
    std::unordered_map<Identity, std::size_t> places;
    std::vector<std::string> now;
    for (Instance& instance : shot.instances) {
        places[instance.identity] = now.size();
        instance.way.clear();
        now.push_back(to_bytes(instance));
    }
    bool any_moves = false;
    for (const double time : times_of_moments(timeline, open)) {
        Shot then = timeline.at(time);
        Glimpse& glimpse = shot.earlier.emplace_back();
        // Rounded, so that the same motion has the same key at any time of the film.
        glimpse = {std::round((time - open.low) / shot.camera.shutter * 1e6) / 1e6,
                   same_camera(then, shot.camera), shot.lights};
        for (Shine& light : glimpse.lights) {
            const auto found = std::ranges::find(then.lights, light.identity, &Shine::identity);
            if (found != then.lights.end()) light = *found;
        }
        for (Instance& instance : then.instances) {
            const auto place = places.find(instance.identity);
            instance.way.clear();
            if (place != places.end() && to_bytes(instance) != now[place->second])
                glimpse.changed.push_back({place->second, std::move(instance)});
        }
        any_moves = any_moves || !glimpse.changed.empty() ||
                    to_bytes(glimpse.camera, glimpse.lights) != to_bytes(shot.camera, shot.lights);
    }
    if (!any_moves) shot.earlier.clear();
}

Shot shot_within_shutter(const Shot& shot, double share) {
    const auto at = [&](auto glimpse) {
        Shot then = shot;
        then.earlier.clear();
        if (glimpse == shot.earlier.end()) return then;
        then.camera = glimpse->camera;
        then.lights = glimpse->lights;
        for (const Glimpse::Change& change : glimpse->changed) then.instances[change.place] = change.instance;
        return then;
    };
    const auto after = std::ranges::upper_bound(shot.earlier, share, {}, &Glimpse::share);
    if (after == shot.earlier.begin() || share >= 1) return at(after);
    const double before = (after - 1)->share;
    return blend_shots(at(after - 1), at(after),
                       (share - before) / ((after != shot.earlier.end() ? after->share : 1) - before));
}

}  // namespace oscar
