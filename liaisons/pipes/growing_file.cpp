#include "liaisons/pipes/growing_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "stage/data/file_series.hpp"

namespace oscar {
namespace {

/// Linux grants a lease for reading only on a file that nobody is writing. Where it grants none, we cannot
/// know.
bool is_open_for_writing(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    fcntl(descriptor, F_SETSIG, SIGURG);  // the usual signal, for a writer that comes just now, would end us
    const bool is_written = fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(descriptor);
    return is_written;
}

}  // namespace

std::optional<std::string> GrowingFile::next_path() const {
    if (!is_pattern(path_)) return pieces_.empty() && stamp_of(path_) ? std::optional(path_) : std::nullopt;
    const std::vector<std::string> paths = files_matching(path_);
    auto next = paths.begin();
    if (!pieces_.empty()) next = std::find(paths.begin(), paths.end(), pieces_.back().path);
    if (!pieces_.empty() && next != paths.end()) ++next;
    return next != paths.end() ? std::optional(*next) : std::nullopt;
}

bool GrowingFile::look() {
    // First, since a file is whole only once the next one is there.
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
    const std::scoped_lock lock(pieces_mutex_);
    pieces_.push_back({*next, size_});
    return true;
}

std::uint64_t GrowingFile::await(std::uint64_t wanted) {
    using Clock = std::chrono::steady_clock;
    if (size_ >= wanted) return size_;
    const std::scoped_lock lock(waiting_mutex_);
    for (Clock::time_point last_news = Clock::now(); size_ < wanted && !has_ended_;) {
        check_interrupt();
        const bool is_being_written = !pieces_.empty() && is_open_for_writing(pieces_.back().path);
        if (look()) {
            last_news = Clock::now();
            continue;
        }
        while_waiting_();
        has_ended_ =
            !is_being_written && std::chrono::duration<double>(Clock::now() - last_news).count() >= patience;
        if (!has_ended_) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (pieces_.empty()) {
        throw Error(fmt::format("`{}` has not appeared in {} s", path_, format_number(patience)),
                    Error::Kind::missing_file)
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
