#include "engine/shooting/cached_film.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/assert.hpp"
#include "base/cache_pruning.hpp"
#include "base/file.hpp"
#include "base/numbers.hpp"
#include "engine/shooting/film_plan.hpp"
#include "frameclerk/catalogue.hpp"
#include "frameclerk/reasons.hpp"

namespace oscar::engine {

namespace {

/// The indexes of the pictures that this shard draws. They do not depend on what the cache holds, so shards
/// can start at any time.
std::vector<std::size_t> pictures_of_shard(const frameclerk::FilmRecord& film, const Shard& shard) {
    std::set<Digest> seen;
    std::vector<std::size_t> distinct;
    for (std::size_t index = 0; index < film.pictures.size(); ++index) {
        if (seen.insert(film.pictures[index].key).second) distinct.push_back(index);
    }
    // Neighbouring pictures share their data, and several chunks per shard even out a film's costly parts.
    const std::size_t chunk_size = std::clamp<std::size_t>(distinct.size() / (4 * shard.count), 1, 24);
    std::vector<std::size_t> shard_pictures;
    for (std::size_t i = 0; i < distinct.size(); ++i) {
        if (i / chunk_size % shard.count == shard.index) shard_pictures.push_back(distinct[i]);
    }
    return shard_pictures;
}

/// A shard's work is lost unless its pictures stay in the cache until the film is recorded.
void check_shard_is_kept(const FilmJob& job, const frameclerk::FilmRecord& film,
                         const std::vector<std::size_t>& shard_pictures, const Shard& shard) {
    const std::string& cache = job.options.cache_folder;
    const FramePipeline& pipeline = job.pipeline;
    const auto kept = std::ranges::count_if(
        shard_pictures, [&](std::size_t index) { return pipeline.clerk.has(film.pictures[index].key); });
    if (kept < std::ssize(shard_pictures))
        throw Error(fmt::format("the cache has kept only {} of this shard's {} pictures", kept,
                                shard_pictures.size()))
            .in_file(cache)
            .hint("it must be writable, and it needs room for the whole film: see --cache-limit");
    const KeyedStore frames(cache, cache_section::frames, pipeline.notices);
    std::uint64_t bytes = 0;
    for (const std::size_t index : shard_pictures)
        bytes += shard.count * stamp_of(frames.path_of(film.pictures[index].key)).value_or(FileStamp()).size;
    if (bytes > cache_limit(cache) / 10 * 9)
        pipeline.notices.warn(Diagnostic("all shards will need about " + format_bytes(bytes) +
                                         ", so they will push out each other's pictures")
                                  .in_file(cache)
                                  .hint("raise --cache-limit"));
}

FrameCounts draw_shard(const FilmJob& job, const frameclerk::FilmRecord& film, const Shard& shard) {
    const std::vector<std::size_t> shard_pictures = pictures_of_shard(film, shard);
    job.observer.on_start(std::ssize(shard_pictures));
    const FrameCounts counts = job.pipeline.draw_frames(
        std::ssize(shard_pictures),
        [&](std::int64_t i) { return Composition::of(shot_of(film, shard_pictures[i], job.frame_of)); },
        [](const Image&) {});
    for (std::size_t& index : job.pipeline.drawn_pictures) index = shard_pictures[index];
    check_shard_is_kept(job, film, shard_pictures, shard);
    return counts;
}

FrameCounts draw_film(const FilmJob& job, const frameclerk::FilmRecord& film) {
    if (job.options.shard) return draw_shard(job, film, *job.options.shard);
    job.observer.on_start(film.frames);
    return job.farm != nullptr ? job.farm->record(job.pipeline, film, job.frame_of, *job.recorder)
                               : job.pipeline.record(film.frames, job.frame_of, *job.recorder, &film);
}

std::optional<frameclerk::FilmRecord> last_film_of_script(const std::string& cache,
                                                          const frameclerk::FilmRecord& film) {
    for (const Digest& id : frameclerk::films_in(cache)) {
        if (std::optional<frameclerk::FilmRecord> other = frameclerk::film_in(cache, id);
            other && other->script == film.script)
            return other;
    }
    return std::nullopt;
}

/// A failure is only a note, since the film is made by now and a later run or `oscar clerk` will try again.
void update_cache_and_catalogue(const std::string& cache, const frameclerk::FilmRecord& film,
                                bool has_changed, Notices& notices) {
    try {
        if (finish_cache_pruning(cache))
            frameclerk::rebuild_catalogue(cache);
        else if (has_changed || !frameclerk::has_catalogue(cache))
            frameclerk::enter_in_catalogue(cache, film);
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        notices.note(Diagnostic("the catalogue is not up to date: " + error.message).in_file(cache));
    }
}

}  // namespace

FrameCounts shoot_film(const FilmJob& job, frameclerk::FilmRecord film) {
    const std::string& cache = job.options.cache_folder;
    FramePipeline& pipeline = job.pipeline;
    const recorder::Recorder* recorder = job.recorder;
    OSCAR_ASSERT((recorder == nullptr) == job.options.shard.has_value(),
                 "a shard has no recorder, and a film has one");
    if (!cache.empty() || job.farm != nullptr)
        plan_film(film, pipeline, job.frame_of, cache.empty() ? nullptr : recorder);
    if (cache.empty()) return draw_film(job, film);

    KeyedStore records(cache, cache_section::films, pipeline.notices);
    std::optional<frameclerk::FilmRecord> previous = frameclerk::FilmRecord::from(records.open(film.id()));
    film.is_recorded = true;
    const bool is_unchanged =
        previous && (recorder != nullptr ? previous->hash() == film.hash() : previous->has_pictures_of(film));
    if (!previous && (job.options.explains || film.auto_fit.steps > 0))
        previous = last_film_of_script(cache, film);
    if (const std::optional<Diagnostic> advice =
            previous ? frameclerk::advice_on_growth(film, *previous) : std::nullopt)
        pipeline.notices.note(*advice);
    if (const std::string archive = frameclerk::archive_of(cache, film.id());
        !archive.empty() && !std::filesystem::is_directory(archive))
        pipeline.notices.note(
            Diagnostic("this film's archive is not to be found")
                .in_file(archive)
                .hint("if it has moved, `oscar clerk restore FOLDER` brings its frames back"));
    // Segments save the most work for their size, so they should be the last to be pruned.
    const auto touch_segments = [&] {
        for (const frameclerk::FilmRecord::EncodedSegment& segment : film.segments) {
            if (segment.key) pipeline.clerk.has_segment(*segment.key);
        }
    };
    touch_segments();

    if (!job.options.explains) previous.reset();
    film.is_recorded = is_unchanged;
    if (!is_unchanged) film.store_in(records);

    const FrameCounts counts = draw_film(job, film);
    if (job.options.explains)
        job.observer.on_explanation(frameclerk::reasons_for_drawing(film, previous, pipeline.drawn_pictures));
    if (recorder == nullptr) return counts;
    touch_segments();
    film.is_recorded = true;
    if (!is_unchanged || !records.has(film.id())) film.store_in(records);
    if (records.is_writable())
        update_cache_and_catalogue(cache, film, !is_unchanged || counts.rendered > 0, pipeline.notices);
    return counts;
}

}  // namespace oscar::engine
