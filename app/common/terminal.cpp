#include "app/common/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

namespace oscar::app {
namespace {

using namespace std::chrono_literals;

constexpr const char* clear_line = "\r\x1b[K";

std::string as_clock(double seconds) {
    const long whole = std::lround(std::ceil(seconds));
    return whole >= 3600 ? fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
                         : fmt::format("{}:{:02}", whole / 60, whole % 60);
}

}  // namespace

TerminalSize terminal_size(int descriptor) {
    winsize window{};
    if (ioctl(descriptor, TIOCGWINSZ, &window) != 0 || window.ws_col == 0 || window.ws_row == 0) return {};
    return {window.ws_col, window.ws_row, window.ws_xpixel, window.ws_ypixel};
}

Console Console::for_standard_error() {
    return {std::cerr, isatty(STDERR_FILENO) != 0 ? terminal_size(STDERR_FILENO).columns : 0};
}

void Console::set_listener(std::function<void(const std::string&)> listener) {
    const std::scoped_lock lock(mutex_);
    listener_ = std::move(listener);
}

void Console::print(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    stream_ << (bar_is_shown_ ? clear_line : "") << text << std::flush;
    bar_is_shown_ = false;
    if (listener_) listener_(text);
}

void Console::start_progress(std::int64_t total, Clock::time_point now) {
    total_ = total;
    started_ = last_shown_ = now;
}

void Console::show_progress(std::int64_t done, Clock::time_point now) {
    // In a log, the lines get rarer as the run gets longer.
    const Clock::duration pause =
        columns_ > 0 || reports_often ? 100ms : std::max<Clock::duration>(10s, (now - started_) / 4);
    if (now - last_shown_ < pause) return;
    last_shown_ = now;
    const double rate = static_cast<double>(done) / std::chrono::duration<double>(now - started_).count();
    const std::string status = total_ == 0
                                   ? fmt::format("frame {}, {:.1f} a second, as the data arrives", done, rate)
                                   : fmt::format("frame {} of {}, {:.1f} a second, {} left", done, total_,
                                                 rate, as_clock(static_cast<double>(total_ - done) / rate));
    if (columns_ == 0) return print(status + "\n");
    const std::scoped_lock lock(mutex_);
    draw_bar(status, total_ == 0 ? std::nullopt
                                 : std::optional(static_cast<double>(done) / static_cast<double>(total_)));
}

void Console::show_work(const std::string& work, double share, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    if (share == 0) work_started_ = work_shown_ = now;
    if (share == 1 && work_shown_ > work_started_ && std::exchange(bar_is_shown_, false))
        stream_ << clear_line << std::flush;
    const Clock::duration taken = now - work_started_;
    const Clock::duration pause = columns_ > 0 ? 100ms : std::max<Clock::duration>(10s, taken / 4);
    if (share == 1 || taken < 1s || now - work_shown_ < pause) return;
    work_shown_ = now;
    const std::string status =
        fmt::format("{}: {:.0f}%, {} left", work, std::floor(100 * share),
                    as_clock(std::chrono::duration<double>(taken).count() * (1 - share) / share));
    if (columns_ > 0) return draw_bar(status, share);
    stream_ << status << '\n' << std::flush;
}

void Console::draw_bar(const std::string& status, std::optional<double> share) {
    // The bar gives way to a long name.
    const int status_width = std::max(52, static_cast<int>(status.size()) + 4);
    const int width = std::clamp(columns_ - status_width, 0, 30);
    const auto filled = static_cast<std::size_t>(width * share.value_or(0) + 1e-9);
    const std::string bar =
        share ? fmt::format("[{:<{}}] {}", std::string(filled, '#'), width, status) : status;
    stream_ << clear_line << bar.substr(0, columns_ - 1) << std::flush;
    bar_is_shown_ = true;
}

}  // namespace oscar::app
