#pragma once

// Rank 0's side of an MPI job. Rank 0 runs the script and records the film, and the other ranks each run a
// `RankWorker` that draws for it.

#include "engine/cluster/ranks.hpp"
#include "engine/shooting/render_farm.hpp"

namespace oscar {

class DataLibrary;

class Cluster final : public RenderFarm {
public:
    /// Construct this before the script runs, so that the data indexes it builds can be sent to the workers.
    Cluster(Ranks& ranks, DataLibrary& library);

    FrameCounts record(FramePipeline& pipeline, const FilmRecord& film, const FrameOf& frame_of,
                       Recorder& recorder) override;

private:
    Ranks& ranks_;
    DataLibrary& library_;
};

/// Makes `RankWorker::serve` return on all the other ranks.
void shut_down_workers(Ranks& ranks);

}  // namespace oscar
