#include "base/child_process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/linux/descriptors.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {

ChildPipe::ChildPipe() {
    if (!open_private_pipe(ends_)) throw system_error("cannot make a pipe");
}

ChildPipe::~ChildPipe() {
    for (const int end : ends_) {
        if (end >= 0) close(end);
    }
}

int ChildPipe::take_read_end() {
    return std::exchange(ends_[0], -1);
}

int ChildPipe::take_write_end() {
    return std::exchange(ends_[1], -1);
}

int spawn(std::vector<std::string> arguments, const ChildStreams& streams) {
    const std::string program = arguments[0];
    const int child = try_spawn(std::move(arguments), streams);
    if (child < 0) throw system_error("cannot run `" + program + "`");
    return child;
}

int exit_status_of(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::optional<std::string> run_isolated(std::uint64_t max_bytes, const std::function<std::string()>& work) {
    constexpr rlim_t max_seconds = 120;
    File result = File::scratch();
    const rlim_t mapped = mapped_bytes();
    const pid_t child = fork();
    if (child < 0) throw system_error("cannot start a process");
    if (child == 0) {
        const rlimit time{max_seconds, max_seconds};
        const rlimit no_dump{0, 0};
        const rlimit memory{mapped + max_bytes, mapped + max_bytes};
        setrlimit(RLIMIT_AS, &memory);
        setrlimit(RLIMIT_CPU, &time);
        setrlimit(RLIMIT_CORE, &no_dump);
        die_with_parent();
        close(STDERR_FILENO);
        // A thread that the fork did not copy may hold the ledger's locks.
        const UntrackedReads untracked(UntrackedReads::Watching::off);
        try {
            result.append(work());
        } catch (...) {
            _exit(1);
        }
        _exit(0);
    }
    int wait_status = 0;
    while (waitpid(child, &wait_status, 0) < 0 && errno == EINTR) {
        if (interrupting_signal != 0) kill(child, SIGKILL);
    }
    check_interrupt();
    return exit_status_of(wait_status) == 0 ? std::optional(result.read(0, result.size())) : std::nullopt;
}

namespace {

ChildResult run_to_end(std::vector<std::string> arguments, const std::string& folder, bool collects_errors) {
    ChildPipe pipe;
    const pid_t child =
        spawn(std::move(arguments), {.output = pipe.write_end(),
                                     .errors = collects_errors ? pipe.write_end() : ChildStreams::inherited,
                                     .folder = folder});
    close(pipe.take_write_end());

    ChildResult result;
    std::array<char, 1 << 16> buffer{};
    while (interrupting_signal == 0) {
        const ssize_t count = read(pipe.read_end(), buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EINTR)) break;
        if (count > 0) result.output.append(buffer.data(), count);
    }
    close(pipe.take_read_end());
    int status = 0;
    do {
        if (interrupting_signal != 0) kill(child, SIGTERM);
    } while (waitpid(child, &status, 0) < 0 && errno == EINTR);
    check_interrupt();
    result.status = exit_status_of(status);
    return result;
}

}  // namespace

ChildResult run_shell(const std::string& command, const std::string& folder) {
    return run_to_end({"/bin/sh", "-c", command}, folder, false);
}

ChildResult run_program(std::vector<std::string> arguments, const std::string& folder) {
    return run_to_end(std::move(arguments), folder, true);
}

std::string program_folders() {
    const char* path = std::getenv("PATH");
    return path != nullptr ? path : "/usr/bin:/bin";
}

std::optional<std::string> find_program(const std::string& name) {
    std::istringstream folders(name.find('/') != std::string::npos ? "." : program_folders());
    for (std::string folder; std::getline(folders, folder, ':');) {
        std::error_code unknown;
        std::filesystem::path file = std::filesystem::absolute(std::filesystem::path(folder) / name, unknown);
        if (access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file, unknown)) return file;
    }
    return std::nullopt;
}

}  // namespace oscar::inline base
