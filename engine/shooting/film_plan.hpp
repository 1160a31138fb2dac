#pragma once

// Works out the keys of a film before anything is drawn. A segment is a run of frames that is encoded on its
// own, and its key covers whatever its finished frames depend on.

#include "engine/shooting/pipeline.hpp"
#include "frameclerk/film_record.hpp"

namespace oscar::engine {

/// Divides a film into segments of about two seconds. Each cut starts one, so that a longer title leaves
/// those after it as they were.
std::vector<frameclerk::FilmRecord::EncodedSegment> segments_of(std::int64_t frames, double fps,
                                                                const std::vector<std::int64_t>& cuts);

/// Fills in the pictures and `auto_fit` of a film whose segments are set. Given a recorder, it also computes
/// the segments' keys.
void plan_film(frameclerk::FilmRecord& film, FramePipeline& pipeline, const FrameOf& frame_of,
               const recorder::Recorder* recorder);

}  // namespace oscar::engine
