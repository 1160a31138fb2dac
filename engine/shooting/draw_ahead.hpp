#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "app/command_line/command_line.hpp"
#include "app/common/terminal.hpp"
#include "engine/run.hpp"
#include "base/scratch_folder.hpp"

namespace oscar {

/// Draws frames while the script is still waiting for its data, and leaves them with the frame clerk. The
/// film is made afterwards as ever, so a frame that turns out otherwise is merely drawn again.
class DrawAhead {
public:
    DrawAhead(const CommandLine& line, Session& session, Console& console)
        : line_(line), session_(session), console_(console), folder_(line.cache_folder) {}
    DrawAhead(const DrawAhead&) = delete;
    DrawAhead& operator=(const DrawAhead&) = delete;
    ~DrawAhead();

    /// Throws what an earlier shot has failed with, so that a long simulation is not waited for in vain.
    void add(Shot shot);
    /// Whether it has enough to be going on with. Until then, `add` does not wait.
    bool is_behind();
    /// Shots that it has not begun are dropped.
    void stop();

    /// With no cache, a temporary one once it has been given a shot.
    const std::string& cache_folder() const { return folder_; }
    std::int64_t frames_drawn() const { return drawn_; }
    /// When it was given its first shot.
    std::optional<Console::Clock::time_point> began;

private:
    void work();
    /// Empty once it is to stop.
    std::vector<Shot> next_batch();

    const CommandLine& line_;
    Session& session_;
    Console& console_;
    std::optional<ScratchFolder> scratch_;
    std::string folder_;
    std::int64_t drawn_ = 0;

    std::mutex mutex_;
    std::condition_variable news_;
    std::vector<Shot> waiting_;
    bool is_stopping_ = false;
    std::exception_ptr failure_;
    std::thread worker_;
};

}  // namespace oscar
