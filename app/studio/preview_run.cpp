#include "app/studio/preview_run.hpp"

#include <iostream>

#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"

namespace oscar::app {

PreviewRun::PreviewRun(const RunResources& resources, const std::shared_ptr<const Source>& script,
                       const Goal& first_goal)
    : output_(std::cout),
      run_(output_, silent_notices_, resources.run_options(ShotPolicy::skip)),
      first_goal_(first_goal) {
    output_.is_muted = true;
    run_.load(engine::Statement::script(script));
}

void PreviewRun::advance() {
    run_.advance();
    if (const classes::Scene* scene = run_.playing_scene()) scenes_seen_.insert(scene->serial());
}

PreviewRun::Progress PreviewRun::progress(const Goal& goal) const {
    // The script has ended. A goal that was never met will not be met on a second try.
    if (!run_.is_playing()) return goal == first_goal_ ? Progress::reached : Progress::past;
    const classes::Scene* scene = run_.playing_scene();
    const bool is_in_goal_scene =
        scene != nullptr ? scene->serial() == goal.scene : run_.playback().editors_started == goal.editor;
    if (!is_in_goal_scene) return scenes_seen_.contains(goal.scene) ? Progress::past : Progress::approaching;
    const Schedule& schedule = run_.playing_director().schedule();
    const auto tick = static_cast<std::int64_t>(goal.time * schedule.ticks_per_second() + 1e-4);
    if (schedule.tick() == tick) return Progress::reached;
    return schedule.tick() < tick ? Progress::approaching : Progress::past;
}

}  // namespace oscar::app
