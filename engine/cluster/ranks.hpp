#pragma once

// The processes of an MPI job, behind an interface, so that MPI is loaded only when there is a job.

#include <memory>
#include <optional>
#include <string>

namespace oscar::engine {

/// Only one thread at a time may call these methods.
class Ranks {
public:
    struct Message {
        int sender;
        std::string bytes;
    };

    virtual ~Ranks() = default;

    virtual int own_rank() const = 0;
    virtual int count() const = 0;
    virtual void send(int rank, const std::string& bytes) = 0;
    /// Returns nothing if no message has arrived. It never blocks, since MPI's blocking calls busy-wait.
    virtual std::optional<Message> receive() = 0;
    /// Every rank calls this at its end.
    virtual void finish() = 0;
    /// Ends every rank.
    virtual void abort(int status) = 0;
};

/// Defined in the late-loaded library `mpi`.
std::unique_ptr<Ranks> join_mpi_job();

/// What `mpirun` or `srun` has put in the environment.
struct MpiLaunch {
    int rank = 0;
    int ranks = 1;
    int local_ranks = 1;

    static MpiLaunch of_this_process();
    /// Joins the job, or returns null for a lone process. Clears MPI's environment variables, so that child
    /// processes do not act as ranks.
    std::unique_ptr<Ranks> join() const;
};

}  // namespace oscar::engine
