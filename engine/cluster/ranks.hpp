#pragma once

#include <memory>
#include <optional>
#include <string>

namespace oscar {

/// The processes of an MPI job. For one thread at a time.
class Ranks {
public:
    struct Letter {
        int sender;
        std::string bytes;
    };

    virtual ~Ranks() = default;

    virtual int own() const = 0;
    virtual int count() const = 0;
    virtual void send(int rank, const std::string& bytes) = 0;
    /// It does not wait, since MPI's waiting keeps a core busy.
    virtual std::optional<Letter> receive() = 0;
    /// Every rank calls this at its end.
    virtual void finish() = 0;
    /// Ends them all.
    virtual void abort(int status) = 0;
};

/// In the late library `mpi`.
std::unique_ptr<Ranks> join_mpi_job();

/// What `mpirun` or `srun` has put in the environment.
struct Launch {
    int rank = 0;
    int ranks = 1;
    int ranks_here = 1;

    static Launch of_this_process();
    /// Null for a process on its own. The script's programs will not take themselves for ranks.
    std::unique_ptr<Ranks> join() const;
};

}  // namespace oscar
