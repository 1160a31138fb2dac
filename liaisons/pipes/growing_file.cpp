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

namespace oscar::liaisons {
namespace {

constexpr double default_patience = 10;

}  // namespace

GrowingFile::GrowingFile(std::string path, Notices& notices, std::function<void()> while_waiting)
    : path_(std::move(path)), notices_(notices), while_waiting_(std::move(while_waiting)) {
    note_open_stream();
}

std::optional<std::string> GrowingFile::next_path() const {
    if (!formats::is_pattern(path_))
        return parts_.empty() && stamp_of(path_) ? std::optional(path_) : std::nullopt;
    const std::vector<std::string> paths = formats::files_matching(path_);
    auto next = paths.begin();
    if (!parts_.empty()) next = std::find(paths.begin(), paths.end(), parts_.back().path);
    if (!parts_.empty() && next != paths.end()) ++next;
    return next != paths.end() ? std::optional(*next) : std::nullopt;
}

bool GrowingFile::poll_for_growth() {
    // List the next file first, since a file is complete only once the next one exists.
    const std::optional<std::string> next = next_path();
    if (!parts_.empty()) {
        const std::optional<FileStamp> stamp = stamp_of(parts_.back().path);
        if (!stamp || stamp->inode != inode_ || parts_.back().start + stamp->size < size_) {
            throw Error("this file was removed or begun again while it was being followed")
                .in_file(parts_.back().path)
                .hint("remove an earlier run's file before the simulation starts");
        }
        if (const std::uint64_t size = parts_.back().start + stamp->size; size > size_) {
            size_ = size;
            return true;
        }
    }
    if (!next) return false;
    File::open(*next);  // for its errors
    inode_ = stamp_of(*next).value_or(FileStamp()).inode;
    open_since_.reset();
    has_sought_writers_ = false;
    const std::scoped_lock lock(parts_mutex_);
    parts_.push_back({*next, size_});
    return true;
}

bool GrowingFile::poll_for_writers() {
    // What opens the file only to add a step, such as `cat`, may end long before the simulation does.
    constexpr std::chrono::seconds min_open_time(1);
    if (parts_.empty() || !is_open_for_writing(parts_.back().path)) {
        open_since_.reset();
        has_sought_writers_ = false;
        return false;
    }
    const auto now = std::chrono::steady_clock::now();
    if (!open_since_) open_since_ = now;
    if (now - *open_since_ >= min_open_time && !std::exchange(has_sought_writers_, true))
        writers_ = processes_writing(real_path(parts_.back().path));
    return true;
}

bool GrowingFile::has_ended_after(double quiet_seconds) {
    if (patience >= 0) return quiet_seconds >= patience;
    if (quiet_seconds < default_patience) return false;
    if (!can_end_streams()) {
        if (!parts_.empty())
            notices_.note(Diagnostic("nothing new has come for 10 s, so this is taken to have ended")
                              .in_file(path_)
                              .hint("`patience=` says how long to wait"));
        return true;
    }
    const bool has_ended = !writers_.empty() && std::ranges::all_of(writers_, has_process_ended);
    if (has_ended)
        notices_.note(
            Diagnostic("the program that wrote this has ended, and so does the film").in_file(path_));
    else if (parts_.empty())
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
    for (Clock::time_point last_growth = Clock::now(); size_ < wanted && !has_ended_;) {
        check_interrupt();
        const bool is_being_written = poll_for_writers();
        if (are_streams_ended()) {
            // Take in what is there by now: one poll for a part's size, and one for the next part.
            for (std::size_t known = all; std::exchange(known, parts_.size()) != parts_.size();) {
                poll_for_growth();
                poll_for_growth();
            }
            has_ended_ = true;
        } else if (poll_for_growth()) {
            last_growth = Clock::now();
        } else {
            while_waiting_();
            const std::chrono::duration<double> quiet = Clock::now() - last_growth;
            has_ended_ = !is_being_written && has_ended_after(quiet.count());
            // Each poll of a series lists its folder, so poll less often during a long wait.
            if (!has_ended_)
                std::this_thread::sleep_for(std::chrono::milliseconds(quiet.count() < 5 ? 20 : 250));
        }
    }
    if (parts_.empty()) {
        if (are_streams_ended()) throw missing_file_error(fmt::format("`{}` has not appeared", path_), path_);
        throw missing_file_error(
            fmt::format("`{}` has not appeared in {} s", path_,
                        format_number(patience >= 0 ? patience.load() : default_patience)),
            path_)
            .hint("`patience=` says how long to wait");
    }
    return size_;
}

std::string GrowingFile::read(std::uint64_t offset, std::uint64_t length) {
    const std::scoped_lock lock(parts_mutex_);
    std::string bytes;
    auto part = std::upper_bound(parts_.begin(), parts_.end(), offset,
                                 [](std::uint64_t at, const FilePart& one) { return at < one.start; });
    for (--part; part != parts_.end() && bytes.size() < length; ++part) {
        const std::uint64_t from = offset + bytes.size();
        const std::uint64_t end = std::min(offset + length, part + 1 != parts_.end() ? part[1].start : all);
        bytes += File::open(part->path).read(from - part->start, end - from);
        if (offset + bytes.size() < end)
            throw Error("this file shrank while it was being followed").in_file(part->path);
    }
    return bytes;
}

}  // namespace oscar::liaisons
