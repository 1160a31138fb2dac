#pragma once

// Shoots a whole film with all that the cache has of it, and leaves the film's record there.

#include "engine/shooting/options.hpp"
#include "engine/shooting/pipeline.hpp"
#include "engine/shooting/render_farm.hpp"
#include "frameclerk/film_record.hpp"

namespace oscar {

struct FilmJob {
    const ShootingOptions& options;
    ShootingObserver& observer;
    FramePipeline& pipeline;
    const FrameOf& frame_of;
    Recorder* recorder = nullptr;  ///< Null for a shard, which only draws.
    RenderFarm* farm = nullptr;
};

/// `film` has its names and its stretches, but no keys yet.
FrameCounts shoot_film(const FilmJob& job, FilmRecord film);

}  // namespace oscar
