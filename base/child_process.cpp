#include "base/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/error.hpp"
#include "base/interrupt.hpp"

namespace oscar {

ChildResult run_child(std::vector<std::string> arguments, const std::string& folder) {
    std::array<int, 2> pipe{};
    if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw system_error("cannot make a pipe");

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
    if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    std::vector<char*> argv(arguments.size() + 1, nullptr);
    for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(pipe[1]);
    if (failure != 0) {
        close(pipe[0]);
        errno = failure;
        throw system_error("cannot run `" + arguments[0] + "`");
    }

    ChildResult result;
    std::array<char, 1 << 16> buffer{};
    while (interrupting_signal == 0) {
        const ssize_t count = read(pipe[0], buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EINTR)) break;
        if (count > 0) result.output.append(buffer.data(), count);
    }
    close(pipe[0]);
    int status = 0;
    do {
        if (interrupting_signal != 0) kill(child, SIGTERM);
    } while (waitpid(child, &status, 0) < 0 && errno == EINTR);
    check_interrupt();
    result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return result;
}

}  // namespace oscar
