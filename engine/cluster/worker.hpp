#pragma once

// The worker that every MPI rank except 0 runs. It runs no script, and draws the shots that it is sent.

#include <mutex>
#include <optional>

#include "base/notices.hpp"
#include "engine/cluster/messages.hpp"
#include "engine/cluster/ranks.hpp"

namespace oscar::formats {
class DataLibrary;
}

namespace oscar::engine {

class FramePipeline;

class RankWorker {
public:
    explicit RankWorker(Ranks& ranks);

    /// Notices that are forwarded to rank 0. Give them to the `DataLibrary` too.
    Notices& notices() { return notices_; }
    /// Draws until rank 0 shuts it down. The library must know every operation that a script can
    /// use.
    void serve(formats::DataLibrary& library);

private:
    WorkerRequest next_request();
    void reply(WorkerReply::Kind kind, std::string bytes);
    void set_up(WorkerSetup setup, formats::DataLibrary& library);
    void draw(const DrawJob& job, FramePipeline& pipeline);
    /// Any failure becomes a refusal, and rank 0 has the job drawn elsewhere.
    void try_job(const DrawJob& job, formats::DataLibrary& library, FramePipeline& pipeline);

    Ranks& ranks_;
    std::mutex mutex_;
    Notices notices_;
    std::optional<WorkerSetup> pending_setup_;
};

}  // namespace oscar::engine
