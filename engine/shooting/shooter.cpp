#include "engine/shooting/shooter.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "base/written_files.hpp"
#include "engine/shooting/cached_film.hpp"
#include "engine/shooting/film_plan.hpp"
#include "engine/shooting/still_legends.hpp"
#include "engine/shooting/text_files.hpp"
#include "recorder/contact_sheet.hpp"
#include "recorder/mixer.hpp"
#include "renderers/external/scene_files.hpp"
#include "stage/render_layers.hpp"

namespace oscar::engine {
namespace {

/// The name that messages use for the output.
std::string name_of_output(const std::string& path, bool is_still) {
    return is_still && FilmFile{path}.extension() == ".png" ? NamePattern(path).name(0) : path;
}

std::string path_in_record(const std::string& path) {
    return path.empty() || path == "-" ? path : std::filesystem::absolute(path).lexically_normal().string();
}

/// The frame's main shot, with the actors of the render layers over it.
std::optional<Shot> merged_main_shot(Composition& frame) {
    Shot* main = frame.main_shot();
    for (const Layer& layer : frame.layers) {
        if (!layer.panes[0].shot || &*layer.panes[0].shot != main) continue;
        for (std::size_t i = 1; i < layer.panes.size() && layer.panes[i].is_render_layer; ++i)
            merge_layer(*main, layer.panes[i].shot.value());
    }
    return main != nullptr ? std::optional(std::move(*main)) : std::nullopt;
}

recorder::Recording recording_of(const recorder::Cut& cut) {
    const Soundtrack& soundtrack = cut.soundtrack();
    recorder::Recording format{.size = cut.size(),
                               .fps = cut.fps(),
                               .frames = cut.frames(),
                               .is_transparent = cut.is_transparent(),
                               .subtitles = soundtrack.subtitles};
    std::erase_if(format.subtitles,
                  [&](const Subtitle& one) { return one.is_burnt.value_or(!cut.has_subtitle_track); });
    if (!soundtrack.sounds.empty())
        format.sound = std::make_shared<recorder::Mixer>(soundtrack.sounds,
                                                         static_cast<double>(cut.frames()) / cut.fps());
    return format;
}

}  // namespace

Digest script_hash_of(const std::string& text, const std::map<std::string, std::string>& definitions) {
    ArchiveWriter given;
    given(text);
    for (const auto& [name, value] : definitions) given(name, value);
    return hash_bytes(given.bytes);
}

Shooter::Shooter(ShootingOptions options, geometry::GeometryStore& geometry, Notices& notices,
                 ShootingObserver& observer)
    : options_(std::move(options)), geometry_(geometry), notices_(notices), observer_(observer) {
    OSCAR_ASSERT(!options_.cache_folder.empty() || (!options_.shard && !options_.explains),
                 "shards and explanations need a cache");
    OSCAR_ASSERT(!options_.shard || options_.shard->index < options_.shard->count,
                 "a shard is one of its count");
}

FrameCounts Shooter::write_films(const FilmResults& results, const std::vector<FilmFile>& recorders,
                                 const Destination& destination) const {
    OSCAR_ASSERT(results.has_film(), "a film has a reel or an edit");
    const auto& [reels, edits] = results;
    if (!options_.shard) export_named_scenes(reels);
    if (renderers::is_scene_file(destination.path))
        return export_scene(recorder::Cut(results, notices_), destination.path);
    if (edits.empty()) {
        const std::vector<FilmFile> files = files_to_write(recorders, destination);
        return write_film(recorder::Cut(reels, nullptr, notices_), files);
    }
    // Where two editors name one file, the later one gets it.
    FrameCounts counts;
    std::set<std::string> taken;
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
        std::vector<FilmFile> files = files_to_write(edit->files, destination);
        const std::set<std::string> taken_by_later = taken;
        std::erase_if(files, [&](const FilmFile& file) {
            const std::string real = real_path(file.path);
            return !taken.insert(real).second && taken_by_later.contains(real);
        });
        if (!files.empty()) counts += write_film(recorder::Cut(reels, &*edit, notices_), files);
        if (files.empty() && !destination.is_chosen)
            notices_.note(Diagnostic(
                "only the last editor's film is written, unless each has `recorders=` of its own"));
    }
    return counts;
}

FrameCounts Shooter::write_still(const recorder::Cut& cut, double seconds,
                                 const Destination& destination) const {
    OSCAR_ASSERT(cut.contains(seconds), "a still's time lies in the film");
    const std::string path = path_of_still(destination);
    const double frame = seconds * cut.fps();
    return renderers::is_scene_file(path)
               ? export_scene(cut, path, frame)
               : write_picture(with_notes_on_ranges(cut.frame(frame), geometry_), path);
}

FrameCounts Shooter::write_sheet(const recorder::Cut& cut, const Destination& destination) const {
    const std::string path = path_of_still(destination);
    const recorder::ContactSheet sheet(cut);
    std::vector<Image> cells;
    FrameCounts counts = with_pipeline(sheet.count(), [&](FramePipeline& pipeline) {
        observer_.on_start(sheet.count());
        return pipeline.draw_frames(
            sheet.count(), [&](std::int64_t i) { return sheet.thumbnail(i); },
            [&](const Image& cell) { cells.push_back(cell); });
    });
    counts.frames = 0;  // only the page is a frame of the file
    const Composition page = sheet.page(std::move(cells));
    return write({.size = page.size, .is_still = true}, {{path}}, [&](recorder::Recorder* recorder) {
        counts += record_picture(page, *recorder);
        return counts;
    });
}

FrameCounts Shooter::write_picture(const Composition& frame, const std::string& path) const {
    return write({.size = frame.size, .is_transparent = frame.is_transparent(), .is_still = true}, {{path}},
                 [&](recorder::Recorder* recorder) { return record_picture(frame, *recorder); });
}

std::vector<FilmFile> Shooter::files_to_write(std::vector<FilmFile> files,
                                              const Destination& destination) const {
    const bool names_any =
        std::ranges::any_of(files, [](const FilmFile& file) { return !file.path.empty(); });
    if (options_.is_safe && names_any && !destination.is_chosen)
        notices_.note(
            Diagnostic("with --safe, a script cannot choose where its film goes").at(files[0].recorder_span));
    const auto default_path = [&] {
        return destination.is_chosen ? destination.path : unused_output_name(destination.path, notices_);
    };
    for (FilmFile& file : files) {
        if (file.path.empty()) file.path = default_path();
    }
    if (!files.empty() && !destination.is_chosen && !options_.is_safe) return files;
    // Take the settings of a recorder that has the same format, if there is one.
    const auto same_format =
        std::ranges::find(files, FilmFile{destination.path}.extension(), &FilmFile::extension);
    FilmFile only = same_format != files.end() ? *same_format : FilmFile();
    only.path = default_path();
    return {only};
}

std::string Shooter::path_of_still(const Destination& destination) const {
    return destination.is_chosen ? destination.path
                                 : NamePattern::literal(unused_output_name(destination.path, notices_));
}

FrameCounts Shooter::write_film(recorder::Cut cut, const std::vector<FilmFile>& files) const {
    cut.has_subtitle_track = std::ranges::all_of(files, &FilmFile::has_tracks);
    const frameclerk::FilmRecord film{.script = path_in_record(options_.source_path),
                                      .output = path_in_record(files.at(0).path),
                                      .script_hash = options_.script_hash,
                                      .size = cut.size(),
                                      .fps = cut.fps(),
                                      .frames = cut.frames(),
                                      .segments = segments_of(cut.frames(), cut.fps(), cut.cuts())};
    const FrameOf frame_of = frames_of(cut);
    return write(recording_of(cut), files, [&](recorder::Recorder* recorder) {
        return with_pipeline(cut.frames(), [&](FramePipeline& pipeline) {
            return shoot_film({options_, observer_, pipeline, frame_of, recorder, farm}, film);
        });
    });
}

FrameCounts Shooter::export_scene(const recorder::Cut& cut, const std::string& path,
                                  std::optional<double> only_frame) const {
    const auto shot_at = [&](double frame) {
        Composition picture = cut.frame(only_frame.value_or(frame));
        return merged_main_shot(picture).value_or(Shot{.settings = {.size = cut.size()}});
    };
    const renderers::Footage footage{only_frame ? 1 : cut.frames(), cut.fps(), shot_at,
                                     only_frame.has_value()};
    renderers::write_scene_file(path, footage, geometry_);
    observer_.on_scene_exported(path, footage.frames);
    return {.frames = footage.frames};
}

void Shooter::export_named_scenes(std::span<const Reel> reels) const {
    // Scenes that name one file follow each other in it.
    std::map<std::string, std::vector<Pane::SceneMoment>> reels_of;
    std::map<std::string, std::string> spellings;
    for (std::size_t i = 0; i < reels.size(); ++i) {
        for (const auto& [path, layer] : reels[i].scene_exports)
            reels_of[spellings.emplace(real_path(path), path).first->second].push_back(
                {.reel = i, .layer = layer});
    }
    for (const auto& [path, chosen] : reels_of) export_scene(recorder::Cut(reels, chosen), path);
    write_text_exports(reels, notices_, observer_);
}

FrameCounts Shooter::write(recorder::Recording format, const std::vector<FilmFile>& files,
                           const std::function<FrameCounts(recorder::Recorder*)>& draw) const {
    using Clock = std::chrono::steady_clock;
    OSCAR_ASSERT(!options_.shard || !format.is_still, "only a film is drawn in shards");
    const Clock::time_point started = head_start ? head_start->began : Clock::now();
    format.threads = options_.encoder_threads;
    format.title = as_utf8(std::filesystem::path(options_.source_path).filename().string());
    std::vector<recorder::Recording> recordings;
    FinishedFilm finished{.shard = options_.shard};
    for (const FilmFile& file : files) {
        recordings.emplace_back(format).file = file;
        finished.paths.push_back(name_of_output(file.path, format.is_still));
    }
    const std::unique_ptr<recorder::Recorder> recorder =
        options_.shard ? nullptr : recorder::open_recorders(recordings, notices_);
    finished.counts = draw(recorder.get());
    finished.seconds = std::chrono::duration<double>(Clock::now() - started).count();
    observer_.on_film_finished(finished);
    return finished.counts;
}

FrameCounts Shooter::with_pipeline(std::int64_t frames,
                                   const std::function<FrameCounts(FramePipeline&)>& work) const {
    FramePipeline pipeline(geometry_, notices_, head_start ? head_start->folder : options_.cache_folder);
    if (frames > 1) pipeline.on_progress = [&](std::int64_t done) { observer_.on_progress(done); };
    const FrameCounts counts = work(pipeline);
    const std::int64_t drawn_ahead = head_start ? std::min(head_start->picture_count, counts.reused) : 0;
    return {counts.rendered + drawn_ahead, counts.reused - drawn_ahead, counts.frames};
}

FrameCounts Shooter::record_picture(const Composition& frame, recorder::Recorder& recorder) const {
    return with_pipeline(1, [&](FramePipeline& pipeline) {
        return pipeline.record(1, [&](std::int64_t) { return frame; }, recorder);
    });
}

}  // namespace oscar::engine
