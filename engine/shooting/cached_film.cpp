#include "engine/shooting/cached_film.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/assert.hpp"
#include "base/cache_room.hpp"
#include "base/file.hpp"
#include "base/numbers.hpp"
#include "engine/shooting/film_plan.hpp"
#include "frameclerk/catalogue.hpp"
#include "frameclerk/reasons.hpp"

namespace oscar {

namespace {

/// The indexes of the pictures that this shard draws. They do not depend on what the cache holds, so shards
/// can start at any time.
std::vector<std::size_t> pictures_of_shard(const FilmRecord& film, const Shard& shard) {
    std::set<Digest> seen;
    std::vector<std::size_t> distinct;
    for (std::size_t index = 0; index < film.pictures.size(); ++index) {
        if (seen.insert(film.pictures[index].key).second) distinct.push_back(index);
    }
    // Neighbouring pictures share their data, and several chunks per shard even out a film's costly parts.
    const std::size_t in_a_row = std::clamp<std::size_t>(distinct.size() / (4 * shard.count), 1, 24);
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < distinct.size(); ++i) {
        if (i / in_a_row % shard.count == shard.index) own.push_back(distinct[i]);
    }
    return own;
}

/// A shard's work is lost unless its pictures stay in the cache until the film is recorded.
void check_shard_is_kept(const FilmJob& job, const FilmRecord& film, const std::vector<std::size_t>& own,
                         const Shard& shard) {
    const std::string& cache = job.options.cache_folder;
    const FramePipeline& pipeline = job.pipeline;
    const auto kept = std::ranges::count_if(
        own, [&](std::size_t index) { return pipeline.clerk.has(film.pictures[index].key); });
    if (kept < std::ssize(own))
        throw Error(fmt::format("the cache has kept only {} of this shard's {} pictures", kept, own.size()))
            .in_file(cache)
            .hint("it must be writable, and it needs room for the whole film: see --cache-limit");
    const KeyedStore frames(cache, shelf::frames, pipeline.notices);
    std::uint64_t bytes = 0;
    for (const std::size_t index : own)
        bytes += shard.count * stamp_of(frames.path_of(film.pictures[index].key)).value_or(FileStamp()).size;
    if (bytes > cache_limit(cache) / 10 * 9)
        pipeline.notices.warn(Diagnostic("all shards will need about " + format_bytes(bytes) +
                                         ", so they will push out each other's pictures")
                                  .in_file(cache)
                                  .hint("raise --cache-limit"));
}

FrameCounts draw_shard(const FilmJob& job, const FilmRecord& film, const Shard& shard) {
    const std::vector<std::size_t> own = pictures_of_shard(film, shard);
    job.observer.on_start(std::ssize(own));
    const FrameCounts counts = job.pipeline.draw_frames(
        std::ssize(own), [&](std::int64_t i) { return Composition::of(shot_of(film, own[i], job.frame_of)); },
        [](const Image&) {});
    for (std::size_t& index : job.pipeline.drawn) index = own[index];
    check_shard_is_kept(job, film, own, shard);
    return counts;
}

FrameCounts draw_film(const FilmJob& job, const FilmRecord& film) {
    if (job.options.shard) return draw_shard(job, film, *job.options.shard);
    job.observer.on_start(film.frames);
    return job.farm != nullptr ? job.farm->record(job.pipeline, film, job.frame_of, *job.recorder)
                               : job.pipeline.record(film.frames, job.frame_of, *job.recorder, &film);
}

std::optional<FilmRecord> last_of_its_script(const std::string& cache, const FilmRecord& film) {
    for (const Digest& id : films_in(cache)) {
        if (std::optional<FilmRecord> other = film_in(cache, id); other && other->script == film.script)
            return other;
    }
    return std::nullopt;
}

/// A failure is only a note, since the film is made by now and a later run or `oscar clerk` will try again.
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

FrameCounts shoot_film(const FilmJob& job, FilmRecord film) {
    const std::string& cache = job.options.cache_folder;
    FramePipeline& pipeline = job.pipeline;
    const Recorder* recorder = job.recorder;
    OSCAR_ASSERT((recorder == nullptr) == job.options.shard.has_value(),
                 "a shard has no recorder, and a film has one");
    if (!cache.empty() || job.farm != nullptr)
        plan_film(film, pipeline, job.frame_of, cache.empty() ? nullptr : recorder);
    if (cache.empty()) return draw_film(job, film);

    KeyedStore records(cache, shelf::films, pipeline.notices);
    std::optional<FilmRecord> before = FilmRecord::from(records.open(film.id()));
    film.is_recorded = true;
    const bool is_unchanged =
        before && (recorder != nullptr ? before->hash() == film.hash() : before->has_pictures_of(film));
    if (!before && (job.options.explains || film.choices.steps > 0)) before = last_of_its_script(cache, film);
    if (const std::optional<Diagnostic> advice = before ? advice_on_growth(film, *before) : std::nullopt)
        pipeline.notices.note(*advice);
    if (const std::string archive = archive_of(cache, film.id());
        !archive.empty() && !std::filesystem::is_directory(archive))
        pipeline.notices.note(
            Diagnostic("this film's archive is not to be found")
                .in_file(archive)
                .hint("if it has moved, `oscar clerk restore FOLDER` brings its frames back"));
    // Segments save the most work for their size, so they should be the last to be pruned.
    const auto use_stretches = [&] {
        for (const FilmRecord::Stretch& stretch : film.stretches) {
            if (stretch.key) pipeline.clerk.has_stretch(*stretch.key);
        }
    };
    use_stretches();

    if (!job.options.explains) before.reset();
    film.is_recorded = is_unchanged;
    if (!is_unchanged) film.keep_in(records);

    const FrameCounts counts = draw_film(job, film);
    if (job.options.explains) job.observer.on_explanation(reasons_for_drawing(film, before, pipeline.drawn));
    if (recorder == nullptr) return counts;
    use_stretches();
    film.is_recorded = true;
    if (!is_unchanged || !records.has(film.id())) film.keep_in(records);
    if (records.is_writable()) tidy_up(cache, film, !is_unchanged || counts.rendered > 0, pipeline.notices);
    return counts;
}

}  // namespace oscar
