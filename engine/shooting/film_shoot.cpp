#include "engine/shooting/film_shoot.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/cache_room.hpp"
#include "base/file.hpp"
#include "base/numbers.hpp"
#include "engine/cluster/foreman.hpp"
#include "engine/shooting/film_plan.hpp"
#include "frameclerk/catalogue.hpp"
#include "frameclerk/reasons.hpp"

namespace oscar {

namespace {

/// The shares do not depend on what the cache holds, so shards can start at any time.
FrameCounts draw_shard(const Filming& filming, Pipeline& pipeline, const FilmRecord& film,
                       const FrameOf& frame_of) {
    const auto [index, count] = filming.line.shard.value_or(CommandLine::Shard());
    std::set<Digest> seen;
    std::vector<std::size_t> distinct;
    for (std::size_t place = 0; place < film.pictures.size(); ++place) {
        if (seen.insert(film.pictures[place].key).second) distinct.push_back(place);
    }
    // Neighbours share their data, and several turns even out the costly parts of a film.
    const std::size_t in_a_row = std::clamp<std::size_t>(distinct.size() / (4 * count), 1, 24);
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < distinct.size(); ++i) {
        if (i / in_a_row % count == index) own.push_back(distinct[i]);
    }
    filming.console.start_progress(std::ssize(own), Console::Clock::now());
    const FrameCounts counts = pipeline.draw_each(
        std::ssize(own), [&](std::int64_t i) { return shot_of(film, own[i], frame_of); },
        [](const Image&) {});
    for (std::size_t& place : pipeline.drawn) place = own[place];
    const auto kept = std::ranges::count_if(
        own, [&](std::size_t place) { return pipeline.clerk.has(film.pictures[place].key); });
    if (kept < std::ssize(own))
        throw Error(fmt::format("the cache has kept only {} of this shard's {} pictures", kept, own.size()))
            .in_file(filming.line.cache_folder)
            .hint("it must be writable, and it needs room for the whole film: see --cache-limit");
    const KeyedStore frames(filming.line.cache_folder, shelf::frames, pipeline.notices);
    std::uint64_t bytes = 0;
    for (const std::size_t place : own)
        bytes += count * stamp_of(frames.path_of(film.pictures[place].key)).value_or(FileStamp()).size;
    if (bytes > cache_limit(filming.line.cache_folder) / 10 * 9)
        pipeline.notices.warn(Diagnostic("all shards will need about " + format_bytes(bytes) +
                                         ", so they will push out each other's pictures")
                                  .in_file(filming.line.cache_folder)
                                  .hint("raise --cache-limit"));
    return counts;
}

FrameCounts record(const Filming& filming, Pipeline& pipeline, const FilmRecord& film,
                   const FrameOf& frame_of, Recorder& recorder) {
    filming.console.start_progress(film.frames, Console::Clock::now());
    if (filming.ranks == nullptr) return pipeline.run(film.frames, frame_of, recorder, &film);
    Foreman foreman(*filming.ranks, pipeline, filming.session.library->takes, film, frame_of);
    pipeline.drawn_elsewhere = [&](const Digest& key) { return foreman.take(key); };
    // Only this thread waits for pictures, so that the others can draw.
    const FrameCounts counts =
        tbb::task_arena(1).execute([&] { return pipeline.run(film.frames, frame_of, recorder, &film); });
    foreman.finish();
    return counts;
}

std::optional<FilmRecord> last_of_its_script(const std::string& cache, const FilmRecord& film) {
    for (const Digest& id : films_in(cache)) {
        if (std::optional<FilmRecord> other = film_in(cache, id); other && other->script == film.script)
            return other;
    }
    return std::nullopt;
}

/// The film is made by now, and a later run or `oscar clerk` will try again.
void tidy_up(const std::string& cache, const FilmRecord& film, bool has_changed, Notices& notices) {
    try {
        if (settle_cache(cache))
            rebuild_catalogue(cache);
        else if (has_changed || !has_catalogue(cache))
            enter_in_catalogue(cache, film);
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        notices.note(Diagnostic("the catalogue is not up to date: " + error.message).in_file(cache));
    }
}

}  // namespace

FrameCounts shoot_film(const Filming& filming, Pipeline& pipeline, FilmRecord film, const FrameOf& frame_of,
                       Recorder* recorder) {
    const std::string& cache = filming.line.cache_folder;
    if (!cache.empty() || filming.ranks != nullptr)
        plan_film(film, pipeline, frame_of, cache.empty() ? nullptr : recorder);
    if (cache.empty()) return record(filming, pipeline, film, frame_of, *recorder);

    KeyedStore records(cache, shelf::films, pipeline.notices);
    std::optional<FilmRecord> before = FilmRecord::from(records.open(film.id()));
    film.is_recorded = true;
    const bool is_unchanged =
        before && (recorder != nullptr ? before->hash() == film.hash() : before->has_pictures_of(film));
    if (!before && (filming.line.explains || film.choices.steps > 0))
        before = last_of_its_script(cache, film);
    if (const std::optional<Diagnostic> advice = before ? advice_on_growth(film, *before) : std::nullopt)
        pipeline.notices.note(*advice);
    if (const std::string archive = archive_of(cache, film.id());
        !archive.empty() && !std::filesystem::is_directory(archive))
        pipeline.notices.note(
            Diagnostic("this film's archive is not to be found")
                .in_file(archive)
                .hint("if it has moved, `oscar clerk restore FOLDER` brings its frames back"));
    // They save the most work for their size, so they should be the last to be pruned.
    const auto use_stretches = [&] {
        for (const FilmRecord::Stretch& stretch : film.stretches) {
            if (stretch.key) pipeline.clerk.has_stretch(*stretch.key);
        }
    };
    use_stretches();

    if (!filming.line.explains) before.reset();
    film.is_recorded = is_unchanged;
    if (!is_unchanged) film.keep_in(records);

    const FrameCounts counts = recorder != nullptr ? record(filming, pipeline, film, frame_of, *recorder)
                                                   : draw_shard(filming, pipeline, film, frame_of);
    if (filming.line.explains) filming.console.tell(reasons_for_drawing(film, before, pipeline.drawn));
    if (recorder == nullptr) return counts;
    use_stretches();
    film.is_recorded = true;
    if (!is_unchanged || !records.has(film.id())) film.keep_in(records);
    if (records.is_writable()) tidy_up(cache, film, !is_unchanged || counts.rendered > 0, pipeline.notices);
    return counts;
}

}  // namespace oscar
