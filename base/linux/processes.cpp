#include "base/linux/processes.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>

namespace oscar::inline base {

namespace fs = std::filesystem;

namespace {

/// Stops without an error if the folder goes away, as those of /proc do at any time.
void for_each_in_folder(const fs::path& folder, const auto& visit) {
    std::error_code gone;
    for (fs::directory_iterator entry(folder, gone); !gone && entry != fs::directory_iterator();
         entry.increment(gone))
        visit(entry->path());
}

}  // namespace

int try_spawn(std::vector<std::string> arguments, const ChildStreams& streams) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int target = STDIN_FILENO;
    for (const int source : {streams.input, streams.output, streams.errors}) {
        if (source == ChildStreams::dev_null)
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        if (source >= 0) posix_spawn_file_actions_adddup2(&actions, source, target);
        ++target;
    }
    if (!streams.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, streams.folder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (streams.group) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        posix_spawnattr_setpgroup(&attributes, *streams.group);
    }
    std::vector<char*> argv(arguments.size() + 1, nullptr);
    for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure == 0 ? child : -1;
}

void die_with_parent() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

std::string program_path() {
    return fs::read_symlink("/proc/self/exe");
}

std::uint64_t mapped_bytes() {
    std::uint64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

std::string process_id_scope() {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    std::error_code unknown;
    return boot + host.data() + fs::read_symlink("/proc/self/ns/pid", unknown).string();
}

bool has_process_ended(int process) {
    if (kill(process, 0) != 0) return errno == ESRCH;
    // In a container, there may be no init process to reap zombies.
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
    return status.find(") Z ") != std::string::npos;
}

std::vector<int> processes_writing(const std::string& path) {
    std::vector<int> writers;
    for_each_in_folder("/proc", [&](const fs::path& process) {
        const std::string name = process.filename();
        int id = 0;
        std::from_chars(name.data(), name.data() + name.size(), id);
        if (id <= 0 || id == getpid()) return;
        for_each_in_folder(process / "fd", [&](const fs::path& link) {
            // The link's own mode tells how the file was opened.
            std::error_code gone;
            if (fs::read_symlink(link, gone) == path &&
                (fs::symlink_status(link, gone).permissions() & fs::perms::owner_write) != fs::perms::none)
                writers.push_back(id);
        });
    });
    return writers;
}

}  // namespace oscar::inline base
