#pragma once

// Starts other programs, and waits for them in a way that a signal can interrupt.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/linux/processes.hpp"

namespace oscar::inline base {

/// Both ends of a pipe, which children do not inherit. What has not been taken is closed with it.
class ChildPipe {
public:
    ChildPipe();
    ChildPipe(const ChildPipe&) = delete;
    ChildPipe& operator=(const ChildPipe&) = delete;
    ~ChildPipe();

    int read_end() const { return ends_[0]; }
    int write_end() const { return ends_[1]; }
    int take_read_end();
    int take_write_end();

private:
    std::array<int, 2> ends_{};
};

/// Starts a program, and gives its process id.
int spawn(std::vector<std::string> arguments, const ChildStreams& streams);
/// Converts a `waitpid` status to the exit status that a shell reports: 128 + N for signal N.
int exit_status_of(int wait_status);

/// Runs `work` in a forked process, for a library that may crash, hang or need more than `max_bytes` of
/// memory. Gives nullopt if the child fails.
std::optional<std::string> run_isolated(std::uint64_t max_bytes, const std::function<std::string()>& work);

struct ChildResult {
    int status = 0;
    std::string output;
};

/// Runs a shell command in `folder` to its end and collects its standard output. It shares our standard
/// error, and its standard input is empty.
ChildResult run_shell(const std::string& command, const std::string& folder);
/// Like `run_shell`, but with no shell, and standard error is collected too.
ChildResult run_program(std::vector<std::string> arguments, const std::string& folder);
/// The folders that are searched for programs, with colons between: PATH, or the usual ones if it is not set.
std::string program_folders();
/// The full path of what a shell would run for this name.
std::optional<std::string> find_program(const std::string& name);

}  // namespace oscar::inline base
