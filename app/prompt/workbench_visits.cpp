#include <fmt/core.h>

#include "app/prompt/workbench.hpp"
#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "classes/scene/scene.hpp"
#include "director/clock.hpp"

// Going to a moment of a scene. Running statements is in workbench.cpp.

namespace oscar {

Scene* Workbench::unstarted_scene(const std::string& name) {
    Scene* found = nullptr;
    for (Scene* scene : session_->director.kept<Scene>()) {
        if (name.empty() || scene->name() == name) found = scene;
    }
    return found;
}

/// Whoever loads a film, changes something and goes into the scene means the change for that scene.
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
    if (const Scene* waiting = unstarted_scene(scene)) return {waiting->name(), entries.size(), 0};
    std::vector<std::string> names;
    for (std::size_t entry = entries.size(); entry-- > 0;) {
        for (std::size_t i = entries[entry].counts() ? entries[entry].scenes.size() : 0; i-- > 0;) {
            names.push_back(entries[entry].scenes[i]);
            if (!scene.empty() && names.back() != scene) continue;
            const bool is_newest = names.size() == 1 && unstarted_scene("") == nullptr;
            return {names.back(), is_newest ? take_along_late_changes(entry) : entry, i};
        }
    }
    if (!scene.empty())
        throw Error(fmt::format("there is no scene `{}`", scene)).hint(did_you_mean(scene, names));
    throw Error("there is no scene yet").hint("make one, as in `SCENE new: film cues= (a, b);`");
}

Scene& Workbench::enter(const Visit& visit) {
    reach(visit.entry);
    has_strayed_ = true;
    const Temporarily silence(output_.is_muted, true);
    Production& production = session_->production;
    if (visit.entry == journal_.entries.size()) {
        if (Scene* scene = unstarted_scene(visit.scene)) scene->begin();
    } else {
        production.scene_to_hold = production.scenes_started.size() + visit.scenes_skipped;
        try {
            execute(journal_.entries[visit.entry]);
        } catch (const Error&) {
            if (Scene::running() == nullptr) throw;
        }
    }
    if (Scene::running() == nullptr) throw Error("the scene is there no longer").hint("`.end` leaves it");
    return *Scene::running();
}

Scene& Workbench::go_to(Visit& visit, bool in_silence) {
    const bool can_go_on =
        std::exchange(is_held_, false) && has_reached(visit.seconds, Scene::running()->time());
    Scene& scene = can_go_on ? *Scene::running() : enter(visit);
    const Temporarily silence(output_.is_muted, in_silence || !can_go_on);
    const double fps = scene.frames_per_second();
    const double frame =
        std::round(std::min(visit.seconds, scene.last_frame_time().value_or(infinity)) * fps);
    session_->director.renew_steps();
    while (scene.frame() < frame) {
        if (scene.step()) continue;
        visit.seconds = (scene.frame() - 1) / fps;  // only now is its length known
        return go_to(visit, true);
    }
    visit.seconds = scene.time();
    is_held_ = true;
    return scene;
}

void Workbench::visit(double seconds, const std::string& scene) {
    Visit wanted = visit_to(scene);
    wanted.seconds = seconds;
    const double fps = go_to(wanted, true).frames_per_second();
    visit_ = wanted;
    if (wanted.seconds < seconds - 1 / fps)
        notices_.note(Diagnostic(fmt::format("the scene's last frame is at {:.6g} s, not {}", wanted.seconds,
                                             format_number(seconds))));
}

void Workbench::step(int frames) {
    if (!visit_) visit(0, "");
    Visit wanted = *visit_;
    const double fps = go_to(wanted, true).frames_per_second();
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
    Director& director = session().director;
    if (visit_) return Scene::running()->snapshot();
    has_strayed_ = true;
    Scene* scene = unstarted_scene("");
    if (scene == nullptr) {
        // The look of the last scene, with nothing that would move.
        const std::vector<std::string>& started = session_->production.scenes_started;
        auto* last = dynamic_cast<Scene*>(
            director.globals[started.empty() ? "" : started.back()].value().as<Object>());
        scene = last != nullptr ? &static_cast<Scene&>(director.make(*last)) : &director.make<Scene>();
        scene->cues.set({});
        for (Slot<Action>* action : {&scene->script, &scene->start_actions, &scene->tick_actions})
            action->set({});
    }
    const Temporarily silence(output_.is_muted, true);
    scene->begin();
    return scene->snapshot();
}

}  // namespace oscar
