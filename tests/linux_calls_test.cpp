// Holds what is particular to Linux or glibc in base/linux/, and tries the functions that stand for it.
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>

#include "base/child_process.hpp"
#include "base/file.hpp"
#include "base/late_library.hpp"
#include "base/linux/descriptors.hpp"
#include "base/linux/loader.hpp"
#include "base/linux/processes.hpp"
#include "base/run_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

std::set<std::string> linux_words_in(const std::string& text) {
    std::set<std::string> found;
    for (const char* word : {"\"/proc",    "\"/sys/",         "<linux/",      "<link.h>",
                             "<malloc.h>", "<sys/auxv.h>",    "_np(",         "accept4(",
                             "dladdr",     "dl_iterate_phdr", "dlinfo(",      "epoll_",
                             "eventfd",    "F_SETLEASE",      "F_SETPIPE_SZ", "getrandom(",
                             "inotify_",   "malloc_trim(",    "mallopt(",     "memfd_create(",
                             "mkostemp(",  "mremap(",         "O_TMPFILE",    "pidfd_",
                             "pipe2(",     "prctl(",          "renameat2(",   "sched_getaffinity(",
                             "signalfd",   "statx(",          "syscall(",     "sysinfo(",
                             "timerfd_",   "MAP_POPULATE",    "MADV_HUGEPAGE"}) {
        if (text.find(word) != std::string::npos) found.insert(word);
    }
    return found;
}

TEST(Layers, OnlyBaseLinuxMakesCallsThatAreParticularToLinux) {
    std::set<std::string> at_home;
    for (const char* folder : {"app", "base", "classes", "director", "engine", "formats", "frameclerk",
                               "geometry", "liaisons", "parser", "recorder", "renderers", "stage"}) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
            const std::string path = entry.path();
            if (!path.ends_with("pp")) continue;
            std::set<std::string> words = linux_words_in(read_file(path));
            if (path.starts_with(source_path("base/linux/"))) {
                at_home.merge(words);
            } else {
                EXPECT_THAT(words, testing::IsEmpty()) << path;
            }
        }
    }
    EXPECT_THAT(at_home, testing::IsSupersetOf({"\"/proc", "prctl(", "_np("}));
}

using LinuxCalls = Workspace;

TEST_F(LinuxCalls, AWakerEndsAPoll) {
    const PollWaker waker;
    pollfd watched{waker.descriptor(), POLLIN, 0};
    EXPECT_EQ(poll(&watched, 1, 0), 0);
    waker.wake();
    EXPECT_EQ(poll(&watched, 1, 0), 1);
}

TEST_F(LinuxCalls, AChildThatWritesAFileIsFoundUntilItEnds) {
    const int file = open("log", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const int child = spawn({"sleep", "60"}, {.output = file});
    close(file);
    EXPECT_THAT(processes_writing(real_path("log")), testing::ElementsAre(child));
    EXPECT_FALSE(has_process_ended(child));
    kill(child, SIGKILL);
    siginfo_t ending{};
    waitid(P_PID, child, &ending, WEXITED | WNOWAIT);
    EXPECT_TRUE(has_process_ended(child)) << "although nobody has collected it";
    waitpid(child, nullptr, 0);
}

TEST_F(LinuxCalls, TheTestsProgramFindsTheLateLibrariesOfItsBuild) {
    const std::string program = shell("command -v oscar").printed;
    EXPECT_TRUE(std::filesystem::equivalent(late_library_folder(),
                                            std::filesystem::path(program).parent_path() / "lib/oscar"));
    EXPECT_GT(build_notes({"libm."}).size(), build_notes({}).size());
    EXPECT_NE(build_notes({}), "");
}

}  // namespace
}  // namespace oscar::test
