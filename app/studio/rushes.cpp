#include "app/studio/rushes.hpp"

#include "app/studio/editing/naming.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"

namespace oscar {

Stock::Stock(const FrontEndOptions& command_line, Notices::Sink sink, StepBudget::Monitor monitor)
    : line(command_line),
      notices(std::move(sink)),
      step_monitor(std::move(monitor)),
      library(std::make_shared<DataLibrary>(line.cache_folder, notices)) {}

RunOptions Stock::run_options(ShotPolicy shots) const {
    RunOptions options = line.run_options(shots);
    options.library = library;
    options.inputs = recorded;
    options.step_monitor = step_monitor;
    return options;
}

void Rushes::note_tick(Director& director) {
    cue_sheet_.note(director);
    note_latecomers(director);
}

void Rushes::take_film(FilmResults& film) {
    reels = std::move(film.reels);
    edits = std::move(film.edits);
    if (reels.empty() && edits.empty()) return;
    cut.emplace(reels, edits.empty() ? nullptr : &edits.back(), stock->notices);
    lanes = cue_sheet_.lanes(*cut, reels);
}

void Rushes::note_latecomers(Director& director) {
    constexpr std::size_t most = 200;
    if (const Scene* scene = Scene::running())
        return void(next_serials_[scene->serial()] = director.next_serial());
    if (director.schedule().tick() > 0 || next_serials_.empty()) return;
    latecomers_.clear();
    for (const Object* object : director.living(*director.find_class(Object::class_name))) {
        if (object->is_script_made && object->serial() >= next_serials_.begin()->second)
            latecomers_.push_back(
                {id_of(*object), label_of(*object), object->type().name(), object->serial()});
    }
    if (latecomers_.size() > most) latecomers_.erase(latecomers_.begin(), latecomers_.end() - most);
}

std::vector<Rushes::Latecomer> Rushes::latecomers_for(Identity scene) const {
    std::vector<Latecomer> later = latecomers_;
    std::erase_if(later, [&](const Latecomer& one) {
        return !next_serials_.contains(scene) || one.serial < next_serials_.at(scene);
    });
    return later;
}

View Rushes::first_view(const View& present, std::size_t reel) const {
    for (; reel < reels.size(); ++reel) {
        const Shot shot = reels[reel].timeline.at(0);
        if (present.identity != 0 && shot.camera.identity == present.identity) return shot.camera;
        for (const View& other : shot.other_cameras) {
            if (other.identity == present.identity) return other;
        }
    }
    return present;
}

}  // namespace oscar
