#pragma once

#include "engine/shooting/filming.hpp"
#include "frameclerk/film_record.hpp"

namespace oscar {

/// Shoots a whole film, with all that the clerk has of it, and leaves its record. `film` has its name and its
/// stretches. With no recorder, it only draws the command line's shard.
FrameCounts shoot_film(const Filming& filming, Pipeline& pipeline, FilmRecord film, const FrameOf& frame_of,
                       Recorder* recorder);

}  // namespace oscar
