#include "liaisons/pipes/spool.hpp"

#include <utility>

#include "base/interrupt.hpp"
#include "base/run_files.hpp"

namespace oscar::liaisons {

void Spool::append(std::string_view bytes) {
    try {
        file_.append(bytes);
    } catch (Error& error) {
        return finish(std::move(error).hint(
            "a pipe's content is kept in the temporary folder; set TMPDIR to one with more room"));
    }
    const std::scoped_lock lock(mutex_);
    if (!has_ended_) size_ += bytes.size();
    changed_.notify_all();
}

void Spool::finish(std::optional<Error> failure) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(has_ended_, true)) failure_ = std::move(failure);
    changed_.notify_all();
}

void Spool::treat_as_stream() {
    note_open_stream();
    const std::scoped_lock lock(mutex_);
    is_stream_ = true;
}

std::optional<std::uint64_t> Spool::await_until(std::uint64_t wanted, Clock::time_point deadline) {
    constexpr std::chrono::milliseconds signal_poll_interval{50};
    std::unique_lock lock(mutex_);
    while (true) {
        // Checked even when there is enough data, or a writer that outruns the film would keep it going.
        if (is_stream_ && are_streams_ended()) has_ended_ = true;
        if (size_ >= wanted || has_ended_) break;
        check_interrupt();
        if (Clock::now() >= deadline) return std::nullopt;
        changed_.wait_until(lock, std::min(deadline, Clock::now() + signal_poll_interval));
    }
    if (size_ < wanted) check_interrupt();  // Ctrl-C ends the writer too, and that is no end of its data
    if (size_ < wanted && failure_) throw Error(*failure_);
    return size_;
}

}  // namespace oscar::liaisons
