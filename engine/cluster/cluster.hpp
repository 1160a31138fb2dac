#pragma once

// Rank 0's side of an MPI job. Rank 0 runs the script and records the film, and the other ranks each run a
// `RankWorker` that draws for it.

#include "engine/cluster/ranks.hpp"
#include "engine/shooting/render_farm.hpp"

namespace oscar::formats {
class DataLibrary;
}

namespace oscar::engine {

class Cluster final : public RenderFarm {
public:
    /// Construct this before the script runs, so that the data indexes it builds can be sent to the workers.
    Cluster(Ranks& ranks, formats::DataLibrary& library);

    FrameCounts record(FramePipeline& pipeline, const frameclerk::FilmRecord& film, const FrameOf& frame_of,
                       recorder::Recorder& recorder) override;

private:
    Ranks& ranks_;
    formats::DataLibrary& library_;
};

/// Makes `RankWorker::serve` return on all the other ranks.
void shut_down_workers(Ranks& ranks);

}  // namespace oscar::engine
