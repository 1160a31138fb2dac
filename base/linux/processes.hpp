#pragma once

// Process queries and operations that are specific to Linux. base/child_process.hpp builds on this.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace oscar::inline base {

/// How a child starts. The first three are descriptors.
struct ChildStreams {
    static constexpr int dev_null = -1;
    static constexpr int inherited = -2;

    int input = dev_null;
    int output = inherited;
    int errors = inherited;
    std::string folder;
    std::optional<int> group;  ///< The process group to join; 0 for a new one.
};

/// Gives the child's process id, or else -1 with the reason in `errno`.
int try_spawn(std::vector<std::string> arguments, const ChildStreams& streams);

/// Has this process killed when the thread that forked it ends.
void die_with_parent();

/// The running program's file, for a front end that starts it again. The engine must not ask, since it may
/// be a part of some other program.
std::string program_path();

/// The size of this process's address space.
std::uint64_t mapped_bytes();

/// Identifies the host, boot and PID namespace: it is equal for processes that can see each other's ids.
std::string process_id_scope();

/// A zombie process counts as ended.
bool has_process_ended(int process);

/// The other processes that have a file open for writing, as far as they can be seen. The path has no links.
std::vector<int> processes_writing(const std::string& path);

}  // namespace oscar::inline base
