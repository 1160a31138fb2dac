#pragma once

// The terminal's size, and the Console that prints messages and progress on standard error.

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <ostream>
#include <string>

namespace oscar::app {

/// The defaults apply where the size is unknown, or the descriptor is no terminal.
struct TerminalSize {
    int columns = 80;
    int rows = 24;
    int pixel_width = 0;
    int pixel_height = 0;
};
TerminalSize terminal_size(int descriptor);

/// On a terminal, progress is a bar that is redrawn in place; elsewhere it is an occasional plain line.
class Console {
public:
    using Clock = std::chrono::steady_clock;

    /// `columns` is 0 for what is not a terminal.
    Console(std::ostream& stream, int columns) : stream_(stream), columns_(columns) {}
    static Console for_standard_error();

    /// `text` must be whole lines. Safe to call from any thread.
    void print(const std::string& text);
    /// `total` is 0 where it is not known.
    void start_progress(std::int64_t total, Clock::time_point now);
    void show_progress(std::int64_t done, Clock::time_point now);
    /// Shows how far work on data has come, once that has taken long. A share of 0 begins it, and 1 ends it.
    /// Safe to call from any thread.
    void show_work(const std::string& work, double share, Clock::time_point now);

    /// `listener` gets a copy of every later message, on the thread that prints it.
    void set_listener(std::function<void(const std::string&)> listener);
    /// Prints progress lines as often as a bar would be redrawn, for a program that reads them.
    bool reports_often = false;

private:
    /// With no `share` there is no bar.
    void draw_bar(const std::string& status, std::optional<double> share);

    std::ostream& stream_;
    int columns_;
    std::mutex mutex_;
    std::function<void(const std::string&)> listener_;
    bool bar_is_shown_ = false;
    std::int64_t total_ = 0;
    Clock::time_point started_;
    Clock::time_point last_shown_;
    Clock::time_point work_started_;
    Clock::time_point work_shown_;
};

}  // namespace oscar::app
