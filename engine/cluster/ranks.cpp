#include "engine/cluster/ranks.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "base/late_library.hpp"
#include "base/numbers.hpp"

namespace oscar::engine {

namespace {

std::optional<int> int_from_environment(const char* variable) {
    const char* text = std::getenv(variable);
    const double number = text != nullptr ? parse_number(text).value_or(-1) : -1;
    return number >= 0 && number < 1e9 ? std::optional(static_cast<int>(number)) : std::nullopt;
}

void hide_job_from_children() {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const bool is_job_variable = text.starts_with("OMPI_") || text.starts_with("PMI") ||
                                     text.starts_with("ORTE_") || text.starts_with("SLURM_STEP");
        if (is_job_variable && !text.starts_with("OMPI_ALLOW_"))
            names.emplace_back(text.substr(0, text.find('=')));
    }
    for (const std::string& name : names) unsetenv(name.c_str());
}

}  // namespace

MpiLaunch MpiLaunch::of_this_process() {
    constexpr std::array<std::array<const char*, 3>, 3> launchers{
        {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
         {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},
         {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", ""}}};
    for (const auto& [rank, ranks, local_size] : launchers) {
        if (int_from_environment(rank) && int_from_environment(ranks))
            return {int_from_environment(rank).value_or(0), int_from_environment(ranks).value_or(1),
                    std::max(int_from_environment(local_size).value_or(1), 1)};
    }
    return {};
}

std::unique_ptr<Ranks> MpiLaunch::join() const {
    if (ranks <= 1) return nullptr;
    std::unique_ptr<Ranks> job = OSCAR_LATE("mpi", join_mpi_job)();
    if (job->count() != ranks) {
        job->finish();
        throw Error(fmt::format("{} processes were started, but MPI has joined only {}", ranks, job->count()))
            .hint(
                "use the `mpirun` of the MPI that OSCAR was built with, or `srun --mpi=pmix`; or give each "
                "process a --shard");
    }
    hide_job_from_children();
    return job;
}

}  // namespace oscar::engine
