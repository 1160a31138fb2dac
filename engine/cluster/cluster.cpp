#include "engine/cluster/cluster.hpp"

#include <oneapi/tbb/task_arena.h>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/temporarily.hpp"
#include "engine/cluster/coordinator.hpp"
#include "engine/cluster/messages.hpp"
#include "formats/library/data_library.hpp"

namespace oscar {

Cluster::Cluster(Ranks& ranks, DataLibrary& library) : ranks_(ranks), library_(library) {
    OSCAR_ASSERT(ranks.own() == 0, "only rank 0 shares out work");
    library.geometry.indexes().remember();
}

FrameCounts Cluster::record(FramePipeline& pipeline, const FilmRecord& film, const FrameOf& frame_of,
                            Recorder& recorder) {
    Coordinator coordinator(ranks_, pipeline, library_.takes, film, frame_of);
    const Temporarily hook(pipeline.drawn_elsewhere,
                           {[&](const Digest& key) { return coordinator.take(key); }});
    // Only this thread waits for pictures, so that the others can draw.
    const FrameCounts counts =
        tbb::task_arena(1).execute([&] { return pipeline.record(film.frames, frame_of, recorder, &film); });
    coordinator.finish();
    return counts;
}

void shut_down_workers(Ranks& ranks) {
    for (int rank = 1; rank < ranks.count(); ++rank)
        ranks.send(rank, to_bytes(WorkerRequest(WorkerShutdown())));
}

}  // namespace oscar
