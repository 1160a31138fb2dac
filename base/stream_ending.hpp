#pragma once

// Streamed data may not be reproducible, so the first Ctrl-C can end a run's input streams instead of the
// run. The signal goes to the whole process, and each run opts in. Safe for many threads.

#include <cstdint>
#include <mutex>
#include <optional>

namespace oscar::inline base {

/// One run's state. Each `RunFiles` owns one.
class StreamEnding {
public:
    /// For this object's lifetime, Ctrl-C ends the streams, once the first has been opened.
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

}  // namespace oscar::inline base
