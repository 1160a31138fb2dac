#include "app/studio/run_result.hpp"

#include "app/studio/editing/object_ids.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"

namespace oscar::app {

RunResources::RunResources(const FrontEndOptions& command_line, Notices::Sink sink,
                           StepBudget::Monitor monitor)
    : front_end(command_line),
      notices(std::move(sink)),
      step_monitor(std::move(monitor)),
      library(std::make_shared<formats::DataLibrary>(front_end.cache_folder, notices)) {}

engine::RunOptions RunResources::run_options(ShotPolicy shots) const {
    engine::RunOptions options = front_end.run_options(shots);
    options.library = library;
    options.inputs = recorded;
    options.step_monitor = step_monitor;
    return options;
}

void RunResult::record_tick(Director& director) {
    cue_sheet_.record(director);
    record_late_objects(director);
}

void RunResult::take_film(FilmResults& film) {
    reels = std::move(film.reels);
    edits = std::move(film.edits);
    if (reels.empty() && edits.empty()) return;
    cut.emplace(reels, edits.empty() ? nullptr : &edits.back(), resources->notices);
    lanes = cue_sheet_.lanes(*cut, reels);
}

void RunResult::record_late_objects(Director& director) {
    constexpr std::size_t max_late_objects = 200;
    if (const classes::Scene* scene = classes::Scene::running())
        return void(next_serials_[scene->serial()] = director.next_serial());
    if (director.schedule().tick() > 0 || next_serials_.empty()) return;
    late_objects_.clear();
    for (const Object* object : director.live_objects(*director.find_class(Object::class_name))) {
        if (object->is_script_made && object->serial() >= next_serials_.begin()->second)
            late_objects_.push_back(
                {id_of(*object), label_of(*object), object->type().name(), object->serial()});
    }
    if (late_objects_.size() > max_late_objects)
        late_objects_.erase(late_objects_.begin(), late_objects_.end() - max_late_objects);
}

std::vector<RunResult::LateObject> RunResult::late_objects_for(Identity scene) const {
    std::vector<LateObject> later = late_objects_;
    std::erase_if(later, [&](const LateObject& one) {
        return !next_serials_.contains(scene) || one.serial < next_serials_.at(scene);
    });
    return later;
}

Camera RunResult::first_view(const Camera& present, std::size_t reel) const {
    for (; reel < reels.size(); ++reel) {
        const Shot shot = reels[reel].timeline.at(0);
        if (present.identity != 0 && shot.camera.identity == present.identity) return shot.camera;
        for (const Camera& other : shot.other_cameras) {
            if (other.identity == present.identity) return other;
        }
    }
    return present;
}

}  // namespace oscar::app
