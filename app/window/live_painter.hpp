#pragma once

// Draws a live scene's shots on a thread of its own, one at a time, so that a slow picture delays no tick. A
// shot that looks like the last is not drawn again. All calls come from the script's thread.

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "engine/shooting/pipeline.hpp"

namespace oscar::app {

class LivePainter {
public:
    LivePainter(geometry::GeometryStore& geometry, Notices& notices);

    bool is_busy();
    /// It must not be busy.
    void start(Shot shot);
    /// Gives each finished picture once. Rethrows an error from drawing.
    std::optional<Image> take_picture();

private:
    using Clock = std::chrono::steady_clock;

    void work(const std::stop_token& stop);
    std::optional<Image> draw(Shot shot);

    // Only the worker uses these.
    engine::FramePipeline pipeline_;
    Digest last_shot_;
    Digest last_drawn_;
    Clock::time_point changed_at_;
    std::optional<double>
        standard_seconds_;  ///< How long the latest pictures above draft quality have taken.

    std::mutex mutex_;
    std::condition_variable_any has_work_;
    std::optional<Shot> shot_;  ///< Set until it has been drawn.
    std::optional<Image> picture_;
    std::exception_ptr failure_;
    std::jthread worker_;
};

}  // namespace oscar::app
