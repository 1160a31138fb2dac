#include "director/tick_cycle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/interrupt.hpp"
#include "base/notices.hpp"
#include "base/prefetch.hpp"
#include "director/director.hpp"
#include "director/parts.hpp"

namespace oscar::inline director {
namespace {

constexpr double max_open_scene_seconds = 600;

/// A cue's turn may enrol or rouse more, and those later in the list are still met.
void for_each_awake(Schedule& schedule, const std::function<void(Object&, TimedCue*)>& visit) {
    for (const std::size_t position : schedule.awake()) {
        prefetch_after(schedule.enrolled(), position, sizeof(Object));
        Object& object = *schedule.enrolled()[position];
        if (!object.is_deleted()) visit(object, schedule.cue_at(position));
    }
}

/// Finds a cue whose end is still to come. Null if there is none.
TimedCue* unfinished_cue(const Schedule& schedule, bool paced_by_data) {
    for (const std::set<std::size_t>* positions : {&schedule.awake(), &schedule.pending()}) {
        for (const std::size_t position : *positions) {
            TimedCue* cue = schedule.cue_at(position);
            if (cue != nullptr && !cue->is_deleted() && (!paced_by_data || cue->is_paced_by_data()) &&
                cue->keeps_scene_going())
                return cue;
        }
    }
    return nullptr;
}

/// The script or cue that the scene must still wait for, and where it stands.
std::optional<std::pair<Object*, SourceSpan>> unfinished_work(const Schedule& schedule) {
    if (auto script = schedule.oldest_script()) return script;
    TimedCue* cue = unfinished_cue(schedule, false);
    if (cue == nullptr) return std::nullopt;
    return std::pair<Object*, SourceSpan>(cue, cue->made_at());
}

/// Whether a scene with no duration has finished. Call it after the scripts have been resumed.
bool has_run_out(Schedule& schedule, UserRole user) {
    if (user == UserRole::in_charge) return false;
    if (!unfinished_work(schedule)) {
        // End actions can start more.
        for_each_awake(schedule, [&](Object& object, const TimedCue* cue) {
            if (cue != nullptr && cue->is_due_to_end()) schedule.give_turn(object);
        });
    }
    const auto work = unfinished_work(schedule);
    if (!work || user == UserRole::present) return !work;
    if (schedule.waits_only_for_user() && unfinished_cue(schedule, false) == nullptr) {
        schedule.director().notices.note(
            Diagnostic("this waits for the user, and there is no live window, so the scene ends here")
                .at(work->second)
                .hint(how_to_go_live));
        return true;
    }
    if (schedule.time() > max_open_scene_seconds && unfinished_cue(schedule, true) == nullptr) {
        throw Error(fmt::format("the scene has no duration, and {} is still going after ten minutes",
                                work->first->description()))
            .at(work->second)
            .hint(user == UserRole::missed ? how_to_go_live : "")
            .hint("give the scene a `duration=`")
            .hint(schedule.oldest_script()
                      ? "a cue or script that is waited for must be in `cues=`, or get `start!`"
                      : "");
    }
    return false;
}

/// Plays the current tick, or ends the scene and gives false.
bool play_tick(const TickCycle& cycle, Schedule& schedule) {
    check_interrupt();
    spend_steps(1 + std::ssize(schedule.awake()));
    // Scripts could collect here too, but a scene of bindings and cues alone runs none.
    schedule.director().collect_garbage_if_due();
    schedule.director().build_stale_parts();
    schedule.resume_scripts();
    const bool is_over =
        schedule.tick() > 0 && schedule.tick() % cycle.ticks_per_frame == 0 &&
        (schedule.is_cut_short() || (cycle.frames ? schedule.tick() >= *cycle.frames * cycle.ticks_per_frame
                                                  : has_run_out(schedule, cycle.user_role())));
    if (!is_over) {
        constexpr std::size_t large_object = 1024;
        for (const std::size_t position : schedule.awake()) {
            prefetch_after(schedule.enrolled(), position, large_object);
            schedule.give_turn_at(position);
        }
        schedule.director().build_stale_parts();
        cycle.on_tick();
        return true;
    }
    schedule.wake_all_objects();
    for_each_awake(schedule, [](Object&, TimedCue* cue) {
        if (cue != nullptr) cue->close();
    });
    schedule.director().build_stale_parts();
    cycle.on_close();
    schedule.resume_scripts(true);
    cycle.on_end();
    schedule.end();
    return false;
}

/// Does `prelude` and plays a tick. An error ends the scene, and gets its time.
bool play_after(const TickCycle& cycle, Schedule& schedule, const std::function<void()>& prelude) {
    try {
        prelude();
        return play_tick(cycle, schedule);
    } catch (Error& error) {
        cycle.add_time_to(error, schedule);
        schedule.end();
        throw;
    }
}

}  // namespace

void show_moment_of_cues(Schedule& schedule, double fraction) {
    std::vector<std::pair<std::optional<double>, MovesBetweenTicks*>> moving;
    for_each_awake(schedule, [&](Object& object, const TimedCue*) {
        if (auto* one = dynamic_cast<MovesBetweenTicks*>(&object)) moving.emplace_back(std::nullopt, one);
    });
    for (const auto& [start, one] : moving) one->advance_clock_on_trial(fraction);
    // A cue that begins may start from where another has just ended.
    for (auto& [start, one] : moving) start = one->seconds_to_start();
    std::ranges::stable_sort(moving, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [start, one] : moving) one->show_moment();
}

void TickCycle::add_time_to(Error& error, const Schedule& schedule) const {
    error.add_context(fmt::format(
        "at {:.6g} s, frame {}{}", schedule.time(), schedule.tick() / ticks_per_frame,
        film_time > 0 ? fmt::format(" of this scene; {:.6g} s into the film", film_time + schedule.time())
                      : ""));
}

void TickCycle::begin(Object& scene) const {
    Schedule& schedule = scene.director().schedule();
    // Cues that were started beforehand come after the scene's own.
    const std::vector<Object*> started = schedule.take_enrolled();
    for (Object* cue : cues) schedule.enrol(*cue);
    for (Object* cue : started) schedule.enrol(*cue);
    schedule.begin(scene, fps * ticks_per_frame);
    play_after(*this, schedule, [&] {
        scene.director().build_stale_parts();
        scene.director().part_builder().require_all_built();
        on_new_time();
        for_each_awake(schedule, [](Object&, TimedCue* cue) {
            if (cue != nullptr) cue->join_scene();
        });
        on_start();
    });
}

bool TickCycle::step(Schedule& schedule) const {
    return play_after(*this, schedule, [&] {
        on_leaving();
        schedule.put_idle_to_sleep();
        schedule.advance();
        on_new_time();
        for_each_awake(schedule, [](Object&, TimedCue* cue) {
            if (cue != nullptr) cue->advance_clock();
        });
        on_arriving();
    });
}

}  // namespace oscar::inline director
