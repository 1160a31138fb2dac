#include "classes/scene/text_writer.hpp"

#include "classes/scene/scene_renderer.hpp"
#include "director/director.hpp"
#include "stage/film_settings.hpp"

namespace oscar::classes {

TextWriter::TextWriter(SceneRenderer& renderer) : renderer_(&renderer), export_{renderer.file_pattern()} {}

void TextWriter::send_if_understood(const char* selector) const {
    if (renderer_->has_method(selector)) renderer_->director().send(renderer_, selector);
}

void TextWriter::end_record() {
    if (renderer_->director().service<const FilmSettings>().keeps_shots() && !export_.pattern.empty())
        export_.records.add(pending_);
    pending_.clear();
}

void TextWriter::draw(const std::vector<Actor*>& actors) {
    Director& director = renderer_->director();
    const Value listed = to_value(director.heap, actors);
    const Heap::Root root(director.heap, listed);
    if (!std::exchange(has_begun_, true)) {
        send_if_understood("begin!");
        export_.opening = std::exchange(pending_, {});
    } else {
        end_record();
    }
    director.send(renderer_, "draw:", listed);
}

void TextWriter::finish(Reel& reel) {
    if (!has_begun_) return;
    end_record();
    send_if_understood("end!");
    export_.closing = std::exchange(pending_, {});
    if (!export_.pattern.empty()) reel.text_exports.push_back(std::move(export_));
}

void TextWriter::write_line(const std::string& line) {
    if (export_.pattern.empty())
        throw Error(renderer_->description() + " has no file to write to")
            .hint("give it one before the scene starts: `file= \"film.txt\"`, or `\"frames/%05d.txt\"`");
    pending_ += line;
    pending_ += '\n';
}

}  // namespace oscar::classes
