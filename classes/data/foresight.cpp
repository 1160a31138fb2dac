#include "classes/data/foresight.hpp"

#include <numbers>

#include "classes/cast/inheritance.hpp"

namespace oscar::classes {
namespace {

struct ActorAtStart {
    Actor* actor;
    Mat4 transform;
    /// Nothing if it shows data, which is costly to measure, and tells for itself how far it will reach.
    std::optional<Bounds> bounds;
};

std::vector<ActorAtStart> actors_now(Director& director) {
    const CastSnapshot snapshot(director);
    std::vector<ActorAtStart> all;
    for (Actor* actor : director.kept<Actor>()) {
        try {
            const bool shows_data = dynamic_cast<const Liaison*>(actor->modeler().get()) != nullptr;
            all.push_back({actor, actor->world_transform(),
                           shows_data ? std::nullopt : std::optional(actor->own_bounds(false))});
        } catch (const Error& error) {
            // It may be unfinished, and meant for a later scene.
            if (error.kind >= Error::Kind::interrupted) throw;
        }
    }
    return all;
}

/// Says whether any has changed.
bool note_changed_bounds(Director& director, const std::vector<ActorAtStart>& actors) {
    const CastSnapshot snapshot(director);
    bool has_any = false;
    for (const auto& [actor, transform, bounds] : actors) {
        if (!bounds && actor->world_transform() == transform) continue;
        const Bounds now = actor->own_bounds(false);
        if (bounds && now.low == bounds->low && now.high == bounds->high) continue;
        actor->foreseen_bounds.add(now);
        has_any = true;
    }
    return has_any;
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
    const std::vector<ActorAtStart> actors = actors_now(director);
    bool has_moved_any = false;
    try {
        for (const double time : times) {
            const Trial trial;
            liaison.set_time(time);
            has_moved_any = note_changed_bounds(director, actors) || has_moved_any;
        }
    } catch (const Error& error) {
        // A real fault shows when it is played.
        if (error.kind >= Error::Kind::interrupted) throw;
    }
    return has_moved_any;
}

}  // namespace oscar::classes
