#pragma once

// Records the film by running `oscar` on the script as it is on disk, so that the result is exactly the
// command line's.

#include <atomic>
#include <functional>
#include <string>
#include <thread>

namespace oscar::app {

struct StudioOptions;

/// Destroying the job stops the child process.
class RecordingJob {
public:
    /// `report` gets progress as JSON, mostly on another thread.
    RecordingJob(const StudioOptions& options, std::function<void(std::string)> report);
    RecordingJob(const RecordingJob&) = delete;
    RecordingJob& operator=(const RecordingJob&) = delete;
    ~RecordingJob();

    bool is_over() const { return is_over_; }
    void stop();

private:
    void read_progress(int messages);

    std::function<void(std::string)> report_;
    int process_ = 0;
    std::atomic<bool> is_over_ = false;
    std::atomic<bool> was_stopped_ = false;
    std::thread reader_;
};

}  // namespace oscar::app
