#pragma once

#include "frameclerk/film_record.hpp"
#include "engine/shooting/pipeline.hpp"

namespace oscar {

/// Stretches of about two seconds. Each cut starts one, so that a longer title leaves those after it as they
/// were.
std::vector<FilmRecord::Stretch> stretches_of(std::int64_t frames, double fps,
                                              const std::vector<std::int64_t>& cuts);

/// Fills in the pictures and choices of a film that has its stretches and, with a recorder, the keys of
/// those.
void plan_film(FilmRecord& film, Pipeline& pipeline, const FrameOf& frame_of, const Recorder* recorder);

}  // namespace oscar
