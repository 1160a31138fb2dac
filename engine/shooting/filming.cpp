#include "engine/shooting/filming.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/run_files.hpp"
#include "base/text.hpp"
#include "base/written_files.hpp"
#include "classes/edit/recorder_class.hpp"
#include "engine/shooting/draw_ahead.hpp"
#include "engine/shooting/film_plan.hpp"
#include "engine/shooting/film_shoot.hpp"
#include "recorder/contact_sheet.hpp"
#include "recorder/mixer.hpp"
#include "renderers/external/scene_files.hpp"
#include "renderers/renderers.hpp"

namespace oscar {
namespace {

class PictureKeeper final : public Recorder {
public:
    void record(const Image& frame) override { pictures.push_back(frame); }
    void finish() override {}

    std::vector<Image> pictures;
};

/// With `film`, the clerk keeps its record, and there may be no recorder.
FrameCounts shoot(const Filming& filming, std::int64_t frames, const FrameOf& frame_of, Recorder* recorder,
                  const FilmRecord* film = nullptr) {
    Notices& notices = filming.session.director.notices;
    FrameClerk clerk(filming.ahead != nullptr ? filming.ahead->cache_folder() : filming.line.cache_folder,
                     notices);
    Pipeline pipeline{filming.session.geometry, clerk, notices, make_renderer};
    filming.console.start_progress(frames, Console::Clock::now());
    if (!filming.line.quiet && frames > 1)
        pipeline.on_progress = [&](const FrameCounts& so_far) {
            filming.console.show_progress(so_far.frames, Console::Clock::now());
        };
    const FrameCounts counts = film != nullptr ? shoot_film(filming, pipeline, *film, frame_of, recorder)
                                               : pipeline.run(frames, frame_of, *recorder);
    const std::int64_t early =
        filming.ahead != nullptr ? std::min(filming.ahead->frames_drawn(), counts.reused) : 0;
    return {counts.rendered + early, counts.reused - early, counts.frames};
}

/// What a message calls the file or files.
std::string name_of_output(const std::string& path, bool is_still) {
    return is_still && FilmFile{path}.extension() == ".png" ? NamePattern(path).name(0) : path;
}

/// `model` lacks its file, and what the command line knows.
FrameCounts write(const Filming& filming, Recording model, const std::vector<FilmFile>& files,
                  const FrameOf& frame_of, const FrameCounts& before = {}, const FilmRecord* film = nullptr) {
    const CommandLine& line = filming.line;
    const auto now = Console::Clock::now();
    const auto started = filming.ahead != nullptr ? filming.ahead->began.value_or(now) : now;
    model.threads = line.threads;
    model.title =
        as_utf8(std::filesystem::path(line.script.empty() && !line.data.files.empty() ? line.data.files[0]
                                                                                      : line.script)
                    .filename()
                    .string());
    std::vector<Recording> recordings(files.size(), model);
    std::vector<std::string> paths(files.size());
    for (std::size_t i = 0; i < files.size(); ++i)
        paths[i] = name_of_output((recordings[i].file = files[i]).path, model.is_still);
    const std::unique_ptr<Recorder> recorder =
        line.shard ? nullptr : open_recorders(recordings, filming.session.director.notices);
    FrameCounts counts = shoot(filming, model.frames, frame_of, recorder.get(), film);
    counts += before;
    if (line.quiet) return counts;
    filming.console.tell(fmt::format(
        "{} {}: {} ({} drawn, {} reused) in {:.1f} s\n",
        line.shard ? fmt::format("shard {}/{} of", line.shard->index, line.shard->count) : "wrote",
        joined(paths), counted(counts.frames, "frame"), counts.rendered, counts.reused,
        std::chrono::duration<double>(Console::Clock::now() - started).count()));
    return counts;
}

std::vector<FilmFile> files_to_write(const Filming& filming, std::vector<FilmFile> files,
                                     const std::string& path, bool is_chosen) {
    const bool names_any =
        std::ranges::any_of(files, [](const FilmFile& file) { return !file.path.empty(); });
    if (filming.line.options.safe && names_any && !is_chosen)
        filming.session.director.notices.note(
            Diagnostic("with --safe, a script cannot choose where its film goes").at(files[0].recorder));
    const auto usual = [&] { return is_chosen ? path : free_name(path, filming.session.director.notices); };
    for (FilmFile& file : files) file.path = file.path.empty() ? usual() : file.path;
    if (!files.empty() && !is_chosen && !filming.line.options.safe) return files;
    // A recorder of the same format lends its settings.
    const auto alike = std::ranges::find(files, FilmFile{path}.extension(), &FilmFile::extension);
    FilmFile only = alike != files.end() ? *alike : FilmFile();
    only.path = usual();
    return {only};
}

FrameCounts write_film(const Filming& filming, Cut cut, const std::vector<FilmFile>& files) {
    cut.has_subtitle_track = std::ranges::all_of(files, &FilmFile::has_tracks);
    const Soundtrack& soundtrack = cut.soundtrack();
    Recording model{.size = cut.size(),
                    .fps = cut.fps(),
                    .frames = cut.frames(),
                    .is_transparent = cut.is_transparent(),
                    .subtitles = soundtrack.subtitles};
    std::erase_if(model.subtitles,
                  [&](const Subtitle& one) { return one.is_burnt.value_or(!cut.has_subtitle_track); });
    if (!soundtrack.sounds.empty())
        model.sound =
            std::make_shared<Mixer>(soundtrack.sounds, static_cast<double>(cut.frames()) / cut.fps());
    const auto whole_path = [](const std::string& path) {
        return path.empty() || path == "-" ? path
                                           : std::filesystem::absolute(path).lexically_normal().string();
    };
    const CommandLine& line = filming.line;
    const FilmRecord film{.script = whole_path(line.data.files.empty() ? line.script : line.data.files[0]),
                          .output = whole_path(files.at(0).path),
                          .script_hash = filming.script_hash,
                          .size = cut.size(),
                          .fps = cut.fps(),
                          .frames = cut.frames(),
                          .stretches = stretches_of(cut.frames(), cut.fps(), cut.cuts())};
    return write(
        filming, std::move(model), files,
        [&](std::int64_t frame) { return cut.frame(static_cast<double>(frame)); }, {}, &film);
}

}  // namespace

FrameCounts Filming::write_films(const std::string& path, bool is_chosen) const {
    const Production& production = session.production;
    Notices& notices = session.director.notices;
    if (!line.shard) write_scene_files();
    if (is_scene_file(path)) return write_scene(Cut(production, notices), path);
    if (production.edits.empty())
        return write_film(*this, Cut(production, notices),
                          files_to_write(*this, FilmRecorder::files_of(session.director.kept<FilmRecorder>()),
                                         path, is_chosen));
    FrameCounts counts;
    std::set<std::string> taken;
    for (auto edit = production.edits.rbegin(); edit != production.edits.rend(); ++edit) {
        std::vector<FilmFile> files = files_to_write(*this, edit->files, path, is_chosen);
        const std::set<std::string> by_later = taken;
        std::erase_if(files, [&](const FilmFile& file) {
            const std::string real = real_path(file.path);
            return !taken.insert(real).second && by_later.contains(real);
        });
        if (!files.empty()) counts += write_film(*this, Cut(production.reels, &*edit, notices), files);
        if (files.empty() && !is_chosen)
            notices.note(Diagnostic(
                "only the last editor's film is written, unless each has `recorders=` of its own"));
    }
    return counts;
}

FrameCounts Filming::write_scene(const Cut& cut, const std::string& path,
                                 std::optional<double> only_frame) const {
    const Footage footage{only_frame ? 1 : cut.frames(), cut.fps(),
                          [&](double frame) {
                              Composition picture = cut.frame(only_frame.value_or(frame));
                              Shot* shot = picture.main_shot();
                              return shot != nullptr ? std::move(*shot)
                                                     : Shot{.settings = {.size = cut.size()}};
                          },
                          only_frame.has_value()};
    write_scene_file(path, footage, session.geometry);
    if (!line.quiet) console.tell(fmt::format("wrote {}: {}\n", path, counted(footage.frames, "frame")));
    return {.frames = footage.frames};
}

void Filming::write_scene_files() const {
    // Scenes that name one file follow each other in it.
    std::map<std::string, std::vector<std::size_t>> reels_of;
    std::map<std::string, std::string> spellings;
    const std::vector<Reel>& reels = session.production.reels;
    for (std::size_t i = 0; i < reels.size(); ++i) {
        for (const std::string& path : reels[i].files)
            reels_of[spellings.emplace(real_path(path), path).first->second].push_back(i);
    }
    for (const auto& [path, chosen] : reels_of) write_scene(Cut(reels, chosen), path);
}

FrameCounts Filming::write_picture(const Composition& frame, const std::string& path) const {
    const bool is_clear =
        std::ranges::any_of(frame.layers, [](const Layer& layer) { return layer.panes[0].paper.empty(); }) ||
        (frame.layers.empty() && frame.background.empty());
    return write(*this, {.size = frame.size, .is_transparent = is_clear, .is_still = true}, {{path}},
                 [&](std::int64_t) { return frame; });
}

FrameCounts Filming::write_sheet(const Cut& cut, const std::string& path) const {
    const ContactSheet sheet(cut);
    PictureKeeper keeper;
    FrameCounts counts =
        shoot(*this, sheet.count(), [&](std::int64_t i) { return sheet.small_frame(i); }, &keeper);
    Composition page = sheet.page(std::move(keeper.pictures));
    counts.frames = 0;
    return write(
        *this, {.size = page.size, .is_still = true}, {{path}}, [&](std::int64_t) { return page; }, counts);
}

Image Filming::draw(const Shot& shot) const {
    PictureKeeper keeper;
    shoot(*this, 1, [&](std::int64_t) { return Composition::of(shot); }, &keeper);
    return std::move(keeper.pictures[0]);
}

}  // namespace oscar
