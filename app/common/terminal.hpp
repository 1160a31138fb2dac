#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <ostream>
#include <string>

namespace oscar {

/// The usual 80 by 24 where it is unknown, or no terminal; then the pixels are 0.
struct TerminalSize {
    int columns = 80;
    int rows = 24;
    int pixel_width = 0;
    int pixel_height = 0;
};
TerminalSize terminal_size(int descriptor);

/// Messages and progress on standard error. A terminal gets a bar that is redrawn in place; anything else
/// gets a plain line now and then.
class Console {
public:
    using Clock = std::chrono::steady_clock;

    /// `columns` is 0 for what is not a terminal.
    Console(std::ostream& stream, int columns) : stream_(stream), columns_(columns) {}
    static Console for_standard_error();

    /// Whole lines.
    void tell(const std::string& text);
    /// `total` is 0 where it is not known.
    void start_progress(std::int64_t total, Clock::time_point now);
    void show_progress(std::int64_t done, Clock::time_point now);

    /// From now on it gets all that is told, from whichever thread.
    void overhear(std::function<void(const std::string&)> listener);
    /// For a program that reads the progress: as often as a bar would be redrawn.
    bool reports_often = false;

private:
    std::ostream& stream_;
    int columns_;
    std::mutex mutex_;
    std::function<void(const std::string&)> listener_;
    bool bar_is_shown_ = false;
    std::int64_t total_ = 0;
    Clock::time_point started_;
    Clock::time_point last_shown_;
};

}  // namespace oscar
