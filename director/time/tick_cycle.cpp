#include "director/time/tick_cycle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "director/director.hpp"

namespace oscar {
namespace {

constexpr double longest_open_scene = 600;

/// By position, since a cue's turn may enrol more.
void for_each_enrolled(Schedule& schedule, const std::function<void(Object&, Timed*)>& visit) {
    for (std::size_t i = 0; i < schedule.enrolled().size(); ++i) {  // NOLINT(modernize-loop-convert)
        Object& object = *schedule.enrolled()[i];
        if (!object.is_deleted()) visit(object, dynamic_cast<Timed*>(&object));
    }
}

/// The script or cue that the scene must still wait for, and where it stands.
std::optional<std::pair<Object*, Place>> unfinished_work(const Schedule& schedule) {
    if (auto script = schedule.oldest_script()) return script;
    for (Object* object : schedule.enrolled()) {
        const auto* cue = dynamic_cast<Timed*>(object);
        if (cue != nullptr && !cue->is_deleted() && cue->keeps_scene_going())
            return std::pair(object, cue->made_at());
    }
    return std::nullopt;
}

/// For a scene with no duration, once the scripts have had their turn.
bool has_run_out(Schedule& schedule) {
    if (!unfinished_work(schedule)) {
        // End actions can start more.
        for_each_enrolled(schedule, [&](Object& object, const Timed* cue) {
            if (cue != nullptr && cue->is_due_to_end()) schedule.give_turn(object);
        });
    }
    const auto work = unfinished_work(schedule);
    if (work && schedule.time() > longest_open_scene) {
        throw Error(fmt::format("the scene has no duration, and {} is still going after ten minutes",
                                work->first->description()))
            .at(work->second)
            .hint("give the scene a `duration=`");
    }
    return !work;
}

void play(const TickCycle& cycle, Schedule& schedule) {
    cycle.on_new_time();
    for_each_enrolled(schedule, [](Object&, Timed* cue) {
        if (cue != nullptr) cue->join_scene();
    });
    cycle.on_start();
    while (true) {
        check_interrupt();
        schedule.resume_scripts();
        if (schedule.tick() > 0 && schedule.tick() % cycle.ticks_per_frame == 0 &&
            (cycle.frames ? schedule.tick() >= *cycle.frames * cycle.ticks_per_frame
                          : has_run_out(schedule))) {
            break;
        }
        for_each_enrolled(schedule, [&](Object& object, Timed*) { schedule.give_turn(object); });
        cycle.on_tick();
        schedule.advance();
        cycle.on_new_time();
        for_each_enrolled(schedule, [](Object&, Timed* cue) {
            if (cue != nullptr) cue->advance_clock();
        });
    }
    for_each_enrolled(schedule, [](Object&, Timed* cue) {
        if (cue != nullptr) cue->close();
    });
    cycle.on_close();
    schedule.resume_scripts(true);
    cycle.on_end();
}

}  // namespace

void TickCycle::run(Director& director) const {
    Schedule& schedule = director.schedule();
    // Cues that were started beforehand come after the scene's own.
    const std::vector<Object*> started = schedule.take_enrolled();
    for (Object* cue : cues) schedule.enrol(*cue);
    for (Object* cue : started) schedule.enrol(*cue);
    schedule.begin(fps * ticks_per_frame);
    try {
        play(*this, schedule);
    } catch (Error& error) {
        error.passed_through(
            fmt::format("at {:.6g} s, frame {}", schedule.time(), schedule.tick() / ticks_per_frame));
        schedule.end();
        throw;
    }
    schedule.end();
}

}  // namespace oscar
