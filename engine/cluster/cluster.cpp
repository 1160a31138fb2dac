#include "engine/cluster/cluster.hpp"

#include <oneapi/tbb/task_arena.h>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/scoped_value.hpp"
#include "engine/cluster/coordinator.hpp"
#include "engine/cluster/messages.hpp"
#include "formats/library/data_library.hpp"

namespace oscar::engine {

Cluster::Cluster(Ranks& ranks, formats::DataLibrary& library) : ranks_(ranks), library_(library) {
    OSCAR_ASSERT(ranks.own_rank() == 0, "only rank 0 shares out work");
    library.geometry.indexes().enable_memory_cache();
}

FrameCounts Cluster::record(FramePipeline& pipeline, const frameclerk::FilmRecord& film,
                            const FrameOf& frame_of, recorder::Recorder& recorder) {
    Coordinator coordinator(ranks_, pipeline, library_.takes, film, frame_of);
    const ScopedValue hook(pipeline.fetch_remote_picture,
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

}  // namespace oscar::engine
