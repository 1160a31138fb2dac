#include <fmt/core.h>

#include "app/prompt/interactive_run.hpp"
#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"

// Moving the cursor to a moment of a scene. Running statements is in interactive_run.cpp.

namespace oscar::app {

/// A user who loads a film, changes something and then enters the scene means the change for that scene.
std::size_t InteractiveRun::hoist_late_changes(std::size_t start) {
    std::vector<Entry>& entries = transcript_.entries;
    const auto from = entries.begin() + static_cast<std::ptrdiff_t>(start);
    const auto moved =
        std::stable_partition(from, entries.end(),
                              [&, number = from->number](const Entry& entry) {
                                  return entry.number > number && entry.shows_result && is_mutation(entry);
                              }) -
        from;
    if (moved == 0) return start;
    invalidate();
    notices_.note(Diagnostic(
        fmt::format("moved {} from after the scene's `start!` to before it", counted(moved, "statement"))));
    return start + moved;
}

InteractiveRun::SceneCursor InteractiveRun::cursor_for(const std::string& scene) {
    if (cursor_ && (scene.empty() || scene == cursor_->scene)) return *cursor_;
    const std::vector<Entry>& entries = transcript_.entries;
    sync_to(entries.size());
    if (const classes::Scene* waiting = run_.unstarted_scene(scene))
        return {waiting->name(), entries.size(), 0};
    std::vector<std::string> names;
    for (std::size_t entry = entries.size(); entry-- > 0;) {
        for (std::size_t i = entries[entry].is_active() ? entries[entry].scenes.size() : 0; i-- > 0;) {
            names.push_back(entries[entry].scenes[i]);
            if (!scene.empty() && names.back() != scene) continue;
            const bool is_newest = names.size() == 1 && run_.unstarted_scene("") == nullptr;
            return {names.back(), is_newest ? hoist_late_changes(entry) : entry, i};
        }
    }
    if (!scene.empty())
        throw Error(fmt::format("there is no scene `{}`", scene)).hint(did_you_mean(scene, names));
    throw Error("there is no scene yet").hint("make one, as in `SCENE new: film cues= (a, b);`");
}

void InteractiveRun::enter(const SceneCursor& cursor) {
    sync_to(cursor.entry);
    needs_replay_ = true;
    const ScopedValue silence(output_.is_muted, true);
    const std::vector<std::string>& started = run_.playback().scenes_started;
    const std::size_t wanted = started.size() + cursor.scenes_skipped + 1;
    run_.load(cursor.entry < transcript_.entries.size() ? transcript_.entries[cursor.entry].statement()
                                                        : engine::Statement::start_of(cursor.scene));
    while (run_.advance() && started.size() < wanted) {
    }
    if (started.size() != wanted || run_.playing_scene() == nullptr)
        throw Error("the scene is there no longer").hint("`.end` leaves it");
}

double InteractiveRun::go_to(SceneCursor& cursor, bool is_silent) {
    const bool was_at_cursor = std::exchange(is_at_cursor_, false);
    if (!was_at_cursor) enter(cursor);
    const ScopedValue silence(output_.is_muted, is_silent || !was_at_cursor);
    const classes::Scene& scene = *run_.playing_scene();
    const double fps = scene.frames_per_second();
    const double frame =
        std::round(std::min(cursor.seconds, scene.last_frame_time().value_or(infinity)) * fps);
    const bool goes_back = frame < scene.frame();  // and then `scene` is made anew
    if (goes_back) drop_partial_changes();
    run_.director().renew_steps();
    bool has_arrived = false;
    try {
        has_arrived = run_.seek(frame / fps);
    } catch (const Error& error) {
        // An earlier statement may work no longer. Entering the scene anew leaves it out, with a warning.
        if (!goes_back || error.kind == Error::Kind::interrupted) throw;
    }
    if (!has_arrived) {
        if (!goes_back) cursor.seconds = (scene.frame() - 1) / fps;  // only now is its length known
        return go_to(cursor, true);
    }
    cursor.seconds = run_.playing_scene()->time();
    is_at_cursor_ = true;
    return fps;
}

void InteractiveRun::seek_to(double seconds, const std::string& scene) {
    SceneCursor wanted = cursor_for(scene);
    wanted.seconds = seconds;
    const double fps = go_to(wanted, true);
    cursor_ = wanted;
    if (wanted.seconds < seconds - 1 / fps)
        notices_.note(Diagnostic(fmt::format("the scene's last frame is at {:.6g} s, not {}", wanted.seconds,
                                             format_number(seconds))));
}

void InteractiveRun::step(int frames) {
    if (!cursor_) seek_to(0, "");
    SceneCursor wanted = *cursor_;
    const double fps = go_to(wanted, true);
    wanted.seconds = std::max(wanted.seconds + frames / fps, 0.0);
    go_to(wanted, false);
    cursor_ = wanted;
}

std::string InteractiveRun::cursor_label() const {
    return cursor_ ? fmt::format("{} {:.4g} s", cursor_->scene.empty() ? "scene" : cursor_->scene,
                                 cursor_->seconds)
                   : "";
}

Shot InteractiveRun::snapshot() {
    Director& director = updated_run().director();
    if (cursor_) {
        const ScopedValue whole_picture(run_.playing_scene()->pane_size, {});
        return run_.snapshot();
    }
    needs_replay_ = true;
    if (run_.unstarted_scene("") == nullptr) {
        // Copy the last scene's settings, without its cues and actions.
        const std::vector<std::string>& started = run_.playback().scenes_started;
        auto* last = dynamic_cast<classes::Scene*>(
            director.globals[started.empty() ? "" : started.back()].value().as<Object>());
        classes::Scene* scene = last != nullptr ? &static_cast<classes::Scene&>(director.make(*last))
                                                : &director.make<classes::Scene>();
        scene->cues.set({});
        for (Slot<Action>* action : {&scene->script, &scene->start_actions, &scene->tick_actions})
            action->set({});
    }
    const ScopedValue silence(output_.is_muted, true);
    run_.load(engine::Statement::start_of(""));
    run_.advance();
    return run_.snapshot();
}

}  // namespace oscar::app
