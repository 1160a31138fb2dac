#pragma once

// Other processes that help to draw a film. engine/cluster implements this with MPI.

#include "engine/shooting/pipeline.hpp"

namespace oscar::engine {

class RenderFarm {
public:
    virtual ~RenderFarm() = default;

    /// Like `FramePipeline::record`, but distributes the uncached pictures. Their keys must have been
    /// planned.
    virtual FrameCounts record(FramePipeline& pipeline, const frameclerk::FilmRecord& film,
                               const FrameOf& frame_of, recorder::Recorder& recorder) = 0;
};

}  // namespace oscar::engine
