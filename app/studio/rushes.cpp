#include "app/studio/rushes.hpp"

#include "app/command_line/command_line.hpp"
#include "app/studio/naming.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "director/output.hpp"

namespace oscar {

Stock::Stock(const CommandLine& command_line, Notices::Sink sink)
    : line(command_line),
      notices(std::move(sink)),
      library(std::make_shared<DataLibrary>(line.cache_folder, notices)) {}

std::unique_ptr<Session> Stock::open_session(Output& output, Notices& warnings) {
    auto session = std::make_unique<Session>(output, warnings, line.options, library, outside);
    session->production.overrides = line.overrides;
    session->director.run_command = [this, &output](const std::string& command, const std::string& folder) {
        return commands.run_command(command, folder, output.is_muted);
    };
    commands.rewind_commands();
    return session;
}

Rushes::Rushes(std::shared_ptr<Stock> shared, const std::shared_ptr<const Source>& source, Output& output,
               const std::function<void()>& between_ticks)
    : stock(std::move(shared)), script(source) {
    const std::unique_ptr<Session> session = stock->open_session(output, stock->notices);
    CueSheet sheet;
    session->production.between_ticks = [&] {
        sheet.note(Director::current());
        note_latecomers(Director::current());
        between_ticks();
    };
    session->run(script);
    reels = std::move(session->production.reels);
    edits = std::move(session->production.edits);
    if (reels.empty() && edits.empty()) return;
    cut.emplace(reels, edits.empty() ? nullptr : &edits.back(), stock->notices);
    lanes = sheet.lanes(*cut, reels);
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
