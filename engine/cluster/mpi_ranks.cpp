#include <mpi.h>

#include "base/error.hpp"
#include "base/late_library.hpp"
#include "engine/cluster/ranks.hpp"

namespace oscar::engine {

namespace {

/// Return codes go unchecked, since MPI aborts the job on any error of its own.
class MpiRanks final : public Ranks {
public:
    MpiRanks() {
        int level = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
        if (level < MPI_THREAD_SERIALIZED) throw Error("this MPI does not work with threads");
        MPI_Comm_rank(MPI_COMM_WORLD, &own_rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &count_);
    }

    int own_rank() const override { return own_rank_; }
    int count() const override { return count_; }

    void send(int rank, const std::string& bytes) override {
        if (bytes.size() > INT_MAX) throw Error("more than 2 GB cannot be sent to another rank at once");
        MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, 0, MPI_COMM_WORLD);
    }

    std::optional<Message> receive() override {
        int has_message = 0;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, &status);
        if (has_message == 0) return std::nullopt;
        int size = 0;
        MPI_Get_count(&status, MPI_BYTE, &size);
        Message message{status.MPI_SOURCE, std::string(size, '\0')};
        MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return message;
    }

    void finish() override { MPI_Finalize(); }
    void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
    int own_rank_ = 0;
    int count_ = 1;
};

}  // namespace

std::unique_ptr<Ranks> join_mpi_job() {
    return std::make_unique<MpiRanks>();
}
OSCAR_LATE_EXPORT(join_mpi_job);

}  // namespace oscar::engine
