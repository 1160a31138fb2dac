#include "base/stream_ending.hpp"

#include <atomic>

#include "base/assert.hpp"

namespace oscar {
namespace {

/// All that the signal handler needs, in one word, since it can take no lock.
struct alignas(8) StreamTally {
    std::uint32_t endings;
    std::uint32_t runs_with_open_streams;
};

std::atomic<StreamTally> stream_tally{{0, 0}};
static_assert(std::atomic<StreamTally>::is_always_lock_free);

/// Updates the counts atomically, and gives their previous value.
StreamTally update_tally(const auto& changed) {
    StreamTally before = stream_tally;
    while (!stream_tally.compare_exchange_weak(before, changed(before))) {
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
    update_tally([&](StreamTally tally) {
        if (ending_.endings_at_opening_ == tally.endings) --tally.runs_with_open_streams;
        return tally;
    });
    ending_.is_enabled_ = false;
    ending_.endings_at_opening_.reset();
}

void StreamEnding::note_open_stream() {
    const std::scoped_lock lock(mutex_);
    if (!is_enabled_ || endings_at_opening_) return;
    const StreamTally before = update_tally(
        [](StreamTally tally) { return StreamTally{tally.endings, tally.runs_with_open_streams + 1}; });
    endings_at_opening_ = before.endings;
}

bool StreamEnding::is_enabled() const {
    const std::scoped_lock lock(mutex_);
    return is_enabled_;
}

bool StreamEnding::has_ended() const {
    const std::scoped_lock lock(mutex_);
    return endings_at_opening_ && *endings_at_opening_ != stream_tally.load().endings;
}

bool end_open_streams() {
    const StreamTally before = update_tally([](StreamTally tally) {
        return tally.runs_with_open_streams > 0 ? StreamTally{tally.endings + 1, 0} : tally;
    });
    return before.runs_with_open_streams > 0;
}

}  // namespace oscar
