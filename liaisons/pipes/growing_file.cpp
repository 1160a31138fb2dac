#include "liaisons/pipes/growing_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>
#include <utility>

#include "base/interrupt.hpp"
#include "base/linux/descriptors.hpp"
#include "base/linux/processes.hpp"
#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/run_files.hpp"
#include "formats/input/file_series.hpp"

namespace oscar {
namespace {

constexpr double usual_patience = 10;

}  // namespace

GrowingFile::GrowingFile(std::string path, Notices& notices, std::function<void()> while_waiting)
    : path_(std::move(path)), notices_(notices), while_waiting_(std::move(while_waiting)) {
    note_open_stream();
}

std::optional<std::string> GrowingFile::next_path() const {
    if (!is_pattern(path_)) return pieces_.empty() && stamp_of(path_) ? std::optional(path_) : std::nullopt;
    const std::vector<std::string> paths = files_matching(path_);
    auto next = paths.begin();
    if (!pieces_.empty()) next = std::find(paths.begin(), paths.end(), pieces_.back().path);
    if (!pieces_.empty() && next != paths.end()) ++next;
    return next != paths.end() ? std::optional(*next) : std::nullopt;
}

bool GrowingFile::look() {
    // List the next file first, since a file is complete only once the next one exists.
    const std::optional<std::string> next = next_path();
    if (!pieces_.empty()) {
        const std::optional<FileStamp> stamp = stamp_of(pieces_.back().path);
        if (!stamp || stamp->inode != inode_ || pieces_.back().start + stamp->size < size_) {
            throw Error("this file was removed or begun again while it was being followed")
                .in_file(pieces_.back().path)
                .hint("remove an earlier run's file before the simulation starts");
        }
        if (const std::uint64_t size = pieces_.back().start + stamp->size; size > size_) {
            size_ = size;
            return true;
        }
    }
    if (!next) return false;
    File::open(*next);  // for its errors
    inode_ = stamp_of(*next).value_or(FileStamp()).inode;
    held_since_.reset();
    has_sought_writers_ = false;
    const std::scoped_lock lock(pieces_mutex_);
    pieces_.push_back({*next, size_});
    return true;
}

bool GrowingFile::look_for_writers() {
    // What opens the file only to add a step, such as `cat`, may end long before the simulation does.
    constexpr std::chrono::seconds long_hold(1);
    if (pieces_.empty() || !is_open_for_writing(pieces_.back().path)) {
        held_since_.reset();
        has_sought_writers_ = false;
        return false;
    }
    const auto now = std::chrono::steady_clock::now();
    if (!held_since_) held_since_ = now;
    if (now - *held_since_ >= long_hold && !std::exchange(has_sought_writers_, true))
        writers_ = processes_writing(real_path(pieces_.back().path));
    return true;
}

bool GrowingFile::has_ended_after(double quiet_seconds) {
    if (patience >= 0) return quiet_seconds >= patience;
    if (quiet_seconds < usual_patience) return false;
    if (!can_end_streams()) {
        if (!pieces_.empty())
            notices_.note(Diagnostic("nothing new has come for 10 s, so this is taken to have ended")
                              .in_file(path_)
                              .hint("`patience=` says how long to wait"));
        return true;
    }
    const bool has_ended = !writers_.empty() && std::ranges::all_of(writers_, has_process_ended);
    if (has_ended)
        notices_.note(
            Diagnostic("the program that wrote this has ended, and so does the film").in_file(path_));
    else if (pieces_.empty())
        notices_.note(Diagnostic("waiting for this file to appear").in_file(path_));
    else
        notices_.note(
            Diagnostic("waiting for more of this")
                .in_file(path_)
                .hint("Ctrl-C ends the film here and writes it; a script's `patience=` sets a limit"));
    return has_ended;
}

std::uint64_t GrowingFile::await(std::uint64_t wanted) {
    using Clock = std::chrono::steady_clock;
    if (size_ >= wanted) return size_;
    const std::scoped_lock lock(waiting_mutex_);
    for (Clock::time_point last_news = Clock::now(); size_ < wanted && !has_ended_;) {
        check_interrupt();
        const bool is_being_written = look_for_writers();
        if (are_streams_ended()) {
            // Take in what is there by now: one poll for a part's size, and one for the next part.
            for (std::size_t known = all; std::exchange(known, pieces_.size()) != pieces_.size();) {
                look();
                look();
            }
            has_ended_ = true;
        } else if (look()) {
            last_news = Clock::now();
        } else {
            while_waiting_();
            const std::chrono::duration<double> quiet = Clock::now() - last_news;
            has_ended_ = !is_being_written && has_ended_after(quiet.count());
            // Each poll of a series lists its folder, so poll less often during a long wait.
            if (!has_ended_)
                std::this_thread::sleep_for(std::chrono::milliseconds(quiet.count() < 5 ? 20 : 250));
        }
    }
    if (pieces_.empty()) {
        if (are_streams_ended()) throw missing_file_error(fmt::format("`{}` has not appeared", path_), path_);
        throw missing_file_error(fmt::format("`{}` has not appeared in {} s", path_,
                                             format_number(patience >= 0 ? patience.load() : usual_patience)),
                                 path_)
            .hint("`patience=` says how long to wait");
    }
    return size_;
}

std::string GrowingFile::read(std::uint64_t offset, std::uint64_t length) {
    const std::scoped_lock lock(pieces_mutex_);
    std::string bytes;
    auto piece = std::upper_bound(pieces_.begin(), pieces_.end(), offset,
                                  [](std::uint64_t at, const Piece& one) { return at < one.start; });
    for (--piece; piece != pieces_.end() && bytes.size() < length; ++piece) {
        const std::uint64_t from = offset + bytes.size();
        const std::uint64_t end =
            std::min(offset + length, piece + 1 != pieces_.end() ? piece[1].start : all);
        bytes += File::open(piece->path).read(from - piece->start, end - from);
        if (offset + bytes.size() < end)
            throw Error("this file shrank while it was being followed").in_file(piece->path);
    }
    return bytes;
}

}  // namespace oscar
