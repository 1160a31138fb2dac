#pragma once

// What has come through a stream may never come again, so the first Ctrl-C can end a run's streams and not
// the run. The signal is the process's; whether it is taken so is for each run to say. Safe for many threads.

#include <cstdint>
#include <mutex>
#include <optional>

namespace oscar {

/// How Ctrl-C bears on the streams of one run. Each `RunFiles` owns one.
class StreamEnding {
public:
    /// While one lives, Ctrl-C ends the streams, from when the first is opened.
    class Enabled {
    public:
        explicit Enabled(StreamEnding& ending);
        Enabled(const Enabled&) = delete;
        Enabled& operator=(const Enabled&) = delete;
        ~Enabled();

    private:
        StreamEnding& ending_;
    };

    void note_open_stream();
    bool is_enabled() const;
    bool has_ended() const;

private:
    mutable std::mutex mutex_;
    bool is_enabled_ = false;
    /// How often Ctrl-C had ended streams when this run opened its first.
    std::optional<std::uint32_t> endings_at_opening_;
};

/// Ends the open streams of all runs that have enabled that. False if there are none. A signal handler may
/// call it.
bool end_open_streams();

}  // namespace oscar
