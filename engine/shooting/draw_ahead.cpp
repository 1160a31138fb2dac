#include "engine/shooting/draw_ahead.hpp"

#include <utility>

#include "base/assert.hpp"
#include "engine/shooting/pipeline.hpp"

namespace oscar::engine {
namespace {

/// Enough to keep the pipeline full. Beyond it the script waits, and its data waits in the spool.
constexpr std::size_t max_queued_shots = 16;

}  // namespace

DrawAhead::~DrawAhead() {
    stop();
}

void DrawAhead::add(Shot shot) {
    OSCAR_ASSERT(!is_stopping_, "no shot comes after `stop`");
    if (!worker_.joinable()) {
        if (head_start_.folder.empty()) head_start_.folder = scratch_.emplace().path();
        head_start_.began = std::chrono::steady_clock::now();
        worker_ = std::thread([this] { work(); });
    }
    shot.overlays.clear();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || queue_.size() < max_queued_shots; });
    if (failure_) std::rethrow_exception(failure_);
    queue_.push_back(std::move(shot));
    changed_.notify_all();
}

bool DrawAhead::is_behind() {
    const std::scoped_lock lock(mutex_);
    return !failure_ && queue_.size() >= max_queued_shots / 2;
}

std::optional<HeadStart> DrawAhead::stop() {
    {
        const std::scoped_lock lock(mutex_);
        is_stopping_ = true;
    }
    if (!worker_.joinable()) return std::nullopt;
    changed_.notify_all();
    worker_.join();
    return head_start_;
}

std::vector<Shot> DrawAhead::next_batch() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopping_ || !queue_.empty(); });
    changed_.notify_all();
    return is_stopping_ ? std::vector<Shot>() : std::exchange(queue_, {});
}

void DrawAhead::work() {
    try {
        FramePipeline pipeline(geometry_, notices_, head_start_.folder);
        std::int64_t frames = 0;
        observer_.on_start(0);
        pipeline.on_progress = [&](std::int64_t) { observer_.on_progress(++frames); };
        for (std::vector<Shot> batch = next_batch(); !batch.empty(); batch = next_batch())
            head_start_.picture_count += pipeline.draw_shots(batch, [](const Image&) {}).rendered;
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
        changed_.notify_all();
    }
}

}  // namespace oscar::engine
