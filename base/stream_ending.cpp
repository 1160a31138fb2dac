#include "base/stream_ending.hpp"

#include <atomic>

#include "base/assert.hpp"

namespace oscar::inline base {
namespace {

/// All that the signal handler needs, in one word, since it can take no lock.
struct alignas(8) StreamCounts {
    std::uint32_t endings;
    std::uint32_t runs_with_open_streams;
};

std::atomic<StreamCounts> stream_counts{{0, 0}};
static_assert(std::atomic<StreamCounts>::is_always_lock_free);

/// Updates the counts atomically, and gives their previous value.
StreamCounts update_counts(const auto& changed) {
    StreamCounts before = stream_counts;
    while (!stream_counts.compare_exchange_weak(before, changed(before))) {
    }
    return before;
}

}  // namespace

StreamEnding::Enabled::Enabled(StreamEnding& ending) : ending_(ending) {
    const std::scoped_lock lock(ending.mutex_);
    OSCAR_ASSERT(!ending.is_enabled_, "the ending of a run's streams is enabled once at a time");
    ending.is_enabled_ = true;
}

StreamEnding::Enabled::~Enabled() {
    const std::scoped_lock lock(ending_.mutex_);
    update_counts([&](StreamCounts counts) {
        if (ending_.endings_at_opening_ == counts.endings) --counts.runs_with_open_streams;
        return counts;
    });
    ending_.is_enabled_ = false;
    ending_.endings_at_opening_.reset();
}

void StreamEnding::note_open_stream() {
    const std::scoped_lock lock(mutex_);
    if (!is_enabled_ || endings_at_opening_) return;
    const StreamCounts before = update_counts(
        [](StreamCounts counts) { return StreamCounts{counts.endings, counts.runs_with_open_streams + 1}; });
    endings_at_opening_ = before.endings;
}

bool StreamEnding::is_enabled() const {
    const std::scoped_lock lock(mutex_);
    return is_enabled_;
}

bool StreamEnding::has_ended() const {
    const std::scoped_lock lock(mutex_);
    return endings_at_opening_ && *endings_at_opening_ != stream_counts.load().endings;
}

bool end_open_streams() {
    const StreamCounts before = update_counts([](StreamCounts counts) {
        return counts.runs_with_open_streams > 0 ? StreamCounts{counts.endings + 1, 0} : counts;
    });
    return before.runs_with_open_streams > 0;
}

}  // namespace oscar::inline base
