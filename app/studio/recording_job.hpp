#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

namespace oscar {

struct StudioOptions;

/// Makes the film by running `oscar` on the script as it is on disk, so that it is just what the command line
/// would give. Destroying it stops that.
class RecordingJob {
public:
    /// `report` gets JSON, on another thread.
    RecordingJob(const StudioOptions& options, std::function<void(std::string)> report);
    RecordingJob(const RecordingJob&) = delete;
    RecordingJob& operator=(const RecordingJob&) = delete;
    ~RecordingJob();

    bool is_over() const { return is_over_; }
    void stop();

private:
    void follow(int messages);

    std::function<void(std::string)> report_;
    int process_ = 0;
    std::atomic<bool> is_over_ = false;
    std::atomic<bool> was_stopped_ = false;
    std::thread follower_;
};

}  // namespace oscar
