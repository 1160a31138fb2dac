#include <fmt/core.h>

#include "app/prompt/workbench.hpp"
#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/playback.hpp"

// Moving the cursor to a moment of a scene. Running statements is in interactive_run.cpp.

namespace oscar {

/// A user who loads a film, changes something and then enters the scene means the change for that scene.
std::size_t Workbench::take_along_late_changes(std::size_t start) {
    std::vector<Entry>& entries = journal_.entries;
    const auto from = entries.begin() + static_cast<std::ptrdiff_t>(start);
    const auto moved =
        std::stable_partition(from, entries.end(),
                              [&, number = from->number](const Entry& entry) {
                                  return entry.number > number && entry.shows_result && surely_changes(entry);
                              }) -
        from;
    if (moved == 0) return start;
    stray();
    notices_.note(Diagnostic(
        fmt::format("moved {} from after the scene's `start!` to before it", counted(moved, "statement"))));
    return start + moved;
}

Workbench::Visit Workbench::visit_to(const std::string& scene) {
    if (visit_ && (scene.empty() || scene == visit_->scene)) return *visit_;
    const std::vector<Entry>& entries = journal_.entries;
    reach(entries.size());
    if (const Scene* waiting = run_.unstarted_scene(scene)) return {waiting->name(), entries.size(), 0};
    std::vector<std::string> names;
    for (std::size_t entry = entries.size(); entry-- > 0;) {
        for (std::size_t i = entries[entry].counts() ? entries[entry].scenes.size() : 0; i-- > 0;) {
            names.push_back(entries[entry].scenes[i]);
            if (!scene.empty() && names.back() != scene) continue;
            const bool is_newest = names.size() == 1 && run_.unstarted_scene("") == nullptr;
            return {names.back(), is_newest ? take_along_late_changes(entry) : entry, i};
        }
    }
    if (!scene.empty())
        throw Error(fmt::format("there is no scene `{}`", scene)).hint(did_you_mean(scene, names));
    throw Error("there is no scene yet").hint("make one, as in `SCENE new: film cues= (a, b);`");
}

void Workbench::enter(const Visit& visit) {
    reach(visit.entry);
    has_strayed_ = true;
    const Temporarily silence(output_.is_muted, true);
    const std::vector<std::string>& started = run_.playback().scenes_started;
    const std::size_t wanted = started.size() + visit.scenes_skipped + 1;
    run_.load(visit.entry < journal_.entries.size() ? journal_.entries[visit.entry].statement()
                                                    : Statement::start_of(visit.scene));
    while (run_.advance() && started.size() < wanted) {
    }
    if (started.size() != wanted || run_.playing_scene() == nullptr)
        throw Error("the scene is there no longer").hint("`.end` leaves it");
}

double Workbench::go_to(Visit& visit, bool in_silence) {
    const bool was_held = std::exchange(is_held_, false);
    if (!was_held) enter(visit);
    const Temporarily silence(output_.is_muted, in_silence || !was_held);
    const Scene& scene = *run_.playing_scene();
    const double fps = scene.frames_per_second();
    const double frame =
        std::round(std::min(visit.seconds, scene.last_frame_time().value_or(infinity)) * fps);
    const bool goes_back = frame < scene.frame();  // and then `scene` is made anew
    if (goes_back) drop_loose_changes();
    run_.director().renew_steps();
    if (!run_.seek(frame / fps)) {
        if (!goes_back) visit.seconds = (scene.frame() - 1) / fps;  // only now is its length known
        return go_to(visit, true);
    }
    visit.seconds = run_.playing_scene()->time();
    is_held_ = true;
    return fps;
}

void Workbench::visit(double seconds, const std::string& scene) {
    Visit wanted = visit_to(scene);
    wanted.seconds = seconds;
    const double fps = go_to(wanted, true);
    visit_ = wanted;
    if (wanted.seconds < seconds - 1 / fps)
        notices_.note(Diagnostic(fmt::format("the scene's last frame is at {:.6g} s, not {}", wanted.seconds,
                                             format_number(seconds))));
}

void Workbench::step(int frames) {
    if (!visit_) visit(0, "");
    Visit wanted = *visit_;
    const double fps = go_to(wanted, true);
    wanted.seconds = std::max(wanted.seconds + frames / fps, 0.0);
    go_to(wanted, false);
    visit_ = wanted;
}

std::string Workbench::whereabouts() const {
    return visit_
               ? fmt::format("{} {:.4g} s", visit_->scene.empty() ? "scene" : visit_->scene, visit_->seconds)
               : "";
}

Shot Workbench::snapshot() {
    Director& director = updated_run().director();
    if (visit_) return run_.snapshot();
    has_strayed_ = true;
    if (run_.unstarted_scene("") == nullptr) {
        // Copy the last scene's settings, without its cues and actions.
        const std::vector<std::string>& started = run_.playback().scenes_started;
        auto* last = dynamic_cast<Scene*>(
            director.globals[started.empty() ? "" : started.back()].value().as<Object>());
        Scene* scene = last != nullptr ? &static_cast<Scene&>(director.make(*last)) : &director.make<Scene>();
        scene->cues.set({});
        for (Slot<Action>* action : {&scene->script, &scene->start_actions, &scene->tick_actions})
            action->set({});
    }
    const Temporarily silence(output_.is_muted, true);
    run_.load(Statement::start_of(""));
    run_.advance();
    return run_.snapshot();
}

}  // namespace oscar
