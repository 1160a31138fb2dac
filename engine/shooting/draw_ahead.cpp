#include "engine/shooting/draw_ahead.hpp"

#include "frameclerk/frame_clerk.hpp"
#include "engine/shooting/pipeline.hpp"
#include "renderers/renderers.hpp"

namespace oscar {
namespace {

/// Enough to keep the pipeline full. Beyond it the script waits, and its data waits in the spool.
constexpr std::size_t most_waiting = 16;

}  // namespace

DrawAhead::~DrawAhead() {
    stop();
}

void DrawAhead::add(Shot shot) {
    if (folder_.empty()) folder_ = scratch_.emplace().path();
    if (!began) {
        began = Console::Clock::now();
        worker_ = std::thread([this] { work(); });
    }
    shot.overlays.clear();
    std::unique_lock lock(mutex_);
    news_.wait(lock, [&] { return failure_ || waiting_.size() < most_waiting; });
    if (failure_) std::rethrow_exception(failure_);
    waiting_.push_back(std::move(shot));
    news_.notify_all();
}

bool DrawAhead::is_behind() {
    const std::scoped_lock lock(mutex_);
    return !failure_ && waiting_.size() >= most_waiting / 2;
}

void DrawAhead::stop() {
    if (!worker_.joinable()) return;
    {
        const std::scoped_lock lock(mutex_);
        is_stopping_ = true;
    }
    news_.notify_all();
    worker_.join();
}

std::vector<Shot> DrawAhead::next_batch() {
    std::unique_lock lock(mutex_);
    news_.wait(lock, [&] { return is_stopping_ || !waiting_.empty(); });
    news_.notify_all();
    return is_stopping_ ? std::vector<Shot>() : std::exchange(waiting_, {});
}

void DrawAhead::work() {
    try {
        FrameClerk clerk(folder_, session_.notices());
        Pipeline pipeline{session_.geometry(), clerk, session_.notices(), make_renderer};

        std::int64_t done = 0;
        console_.start_progress(0, Console::Clock::now());
        if (!line_.quiet)
            pipeline.on_progress = [&](const FrameCounts&) {
                console_.show_progress(++done, Console::Clock::now());
            };
        for (std::vector<Shot> batch = next_batch(); !batch.empty(); batch = next_batch())
            drawn_ += pipeline.draw_each(batch, [](const Image&) {}).rendered;
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
        news_.notify_all();
    }
}

}  // namespace oscar
