#include "classes/data/foresight.hpp"

#include <numbers>

#include "classes/cast/inheritance.hpp"
#include "classes/scene/scene.hpp"

namespace oscar::classes {
namespace {

std::vector<Bounds> bounds_now(Director& director, const std::vector<Actor*>& cast) {
    const CastSnapshot snapshot(director);
    std::vector<Bounds> all(cast.size());
    std::ranges::transform(cast, all.begin(), [](const Actor* actor) { return actor->own_bounds(false); });
    return all;
}

}  // namespace

bool foresee_motion(Liaison& liaison, const Range& played, std::vector<double> also) {
    constexpr int intervals = 64;
    std::vector<double> times = std::move(also);
    for (int i = 0; i <= intervals; ++i) {
        // Uneven steps cannot keep in time with a motion that repeats.
        const double jitter = i % intervals == 0 ? 0 : glm::fract(i * i * std::numbers::phi) - 0.5;
        times.push_back(std::lerp(played.low, played.high, (i + jitter) / intervals));
    }
    Director& director = liaison.director();
    const Heap::Pause pause(director.heap);
    const std::vector<Actor*> cast = Scene::running(director)->cast_of<Actor>();
    bool has_moved_any = false;
    try {
        const std::vector<Bounds> present = bounds_now(director, cast);
        for (const double time : times) {
            const Trial trial;
            liaison.set_time(time);
            const std::vector<Bounds> then = bounds_now(director, cast);
            for (std::size_t i = 0; i < cast.size(); ++i) {
                if (then[i].low == present[i].low && then[i].high == present[i].high) continue;
                cast[i]->foreseen_bounds.add(then[i]);
                has_moved_any = true;
            }
        }
    } catch (const Error& error) {
        // A real fault shows when it is played.
        if (error.kind >= Error::Kind::interrupted) throw;
    }
    return has_moved_any;
}

}  // namespace oscar::classes
