#include "app/studio/rehearsal.hpp"

#include <iostream>

#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"

namespace oscar {

Rehearsal::Rehearsal(const Stock& stock, const std::shared_ptr<const Source>& script, const Goal& first_goal)
    : output_(std::cout), run_(output_, unheard_, stock.run_options(ShotPolicy::skip)), first_goal_(first_goal) {
    output_.is_muted = true;
    run_.load(Statement::script(script));
}

void Rehearsal::advance() {
    run_.advance();
    if (const Scene* scene = run_.playing_scene()) scenes_seen_.insert(scene->serial());
}

Rehearsal::Progress Rehearsal::progress(const Goal& goal) const {
    // The script has ended. A goal that was never met will not be met on a second try.
    if (!run_.is_playing()) return goal == first_goal_ ? Progress::there : Progress::past;
    const Scene* scene = run_.playing_scene();
    const bool is_in_it =
        scene != nullptr ? scene->serial() == goal.scene : run_.playback().editors_started == goal.editor;
    if (!is_in_it) return scenes_seen_.contains(goal.scene) ? Progress::past : Progress::on_the_way;
    const Schedule& schedule = run_.playing_director().schedule();
    const auto tick = static_cast<std::int64_t>(goal.time * schedule.ticks_per_second() + 1e-4);
    if (schedule.tick() == tick) return Progress::there;
    return schedule.tick() < tick ? Progress::on_the_way : Progress::past;
}

}  // namespace oscar
