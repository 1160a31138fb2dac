#include "classes/edit/recorder_class.hpp"

#include "base/name_pattern.hpp"
#include "director/client_code.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"

namespace oscar::classes {

std::vector<FilmFile> FilmRecorder::files_of(const std::vector<FilmRecorder*>& recorders) {
    std::vector<FilmFile> files;
    for (const FilmRecorder* one : recorders) {
        files.push_back({one->file().path, one->codec(), one->quality(), one->megabytes(), one->width(),
                         one->every(), one->made_at()});
        if (one->file.is_set() && files.back().codec() == Codec::png)
            files.back().path = NamePattern::typed_in(one->file().path, one->file().typed);
    }
    return files;
}

void FilmRecorder::on_made() {
    try {
        forbid_client_call(director(), "write a file");
    } catch (const Error&) {
        director().remove(*this);  // it is kept already, and would get the film
        throw;
    }
}

void FilmRecorder::on_save(SaveInstructions& instructions) const {
    if (frames() > 0) instructions.unsaved.emplace_back("its count of frames");
}

void FilmRecorder::set_file(const FutureFileName& name) {
    forbid_client_write(director(), "write a file");
    file.set(name);
}

void declare_recorder(Director& director) {
    using R = FilmRecorder;
    ClassBuilder<R>(director, "OBJECT",
                    "A file that the film is written to. With no EDITOR, it takes the film of the scenes "
                    "that are started.")
        .kept()
        .slot("file", &R::file, &R::file, &R::set_file,
              "Its ending picks the format: .mp4, .webm, .mov, .mkv, .gif, or as in \"frames/%05d.png\". "
              "Unless set, the script's name with .mp4.")
        .slot("codec", &R::codec, "With nil, the usual one for that ending.")
        .slot("quality", &R::quality, "Of h264, h265 and vp9. With nil, 80.", {.limits = Limits{0, 100}})
        .slot("megabytes", &R::megabytes, "In place of that: the most that the file may take.",
              {.limits = positive})
        .slot("width", &R::width, "To scale the film down.", {"pixels", Limits{2, Size::max_side}})
        .slot("every", &R::every, "It takes one frame in so many, at a lower rate.",
              {.limits = Limits{1, 1000}})
        .method(
            "record!", +[](R& recorder) { recorder.frames.set(recorder.frames() + 1); },
            "Counts a frame. The editor sends it.")
        .method("frames?", +[](R& recorder) { return recorder.frames(); }, "How many it has been sent.");
}

}  // namespace oscar::classes
