#pragma once

// Shoots a whole film, reusing cached pictures and segments, and stores the film's record in the cache.

#include "engine/shooting/options.hpp"
#include "engine/shooting/pipeline.hpp"
#include "engine/shooting/render_farm.hpp"
#include "frameclerk/film_record.hpp"

namespace oscar::engine {

struct FilmJob {
    const ShootingOptions& options;
    ShootingObserver& observer;
    FramePipeline& pipeline;
    const FrameOf& frame_of;
    recorder::Recorder* recorder = nullptr;  ///< Null for a shard, which only draws.
    RenderFarm* farm = nullptr;
};

/// `film` must have its paths and segments filled in. Its keys are computed here.
FrameCounts shoot_film(const FilmJob& job, frameclerk::FilmRecord film);

}  // namespace oscar::engine
