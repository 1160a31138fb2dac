#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "formats/input/bytes.hpp"

namespace oscar {

/// Bytes that are made from others, a piece at a time and only as far as they are read. They are kept in a
/// temporary file.
class SpooledBytes : public Bytes {
public:
    std::uint64_t await(std::uint64_t wanted) final {
        if (size_ >= wanted) return size_;  // without the lock, which one who waits for a pipe may hold
        const std::scoped_lock lock(mutex_);
        while (size_ < wanted && !has_ended_) {
            check_interrupt();
            has_ended_ = !make_more();
        }
        return size_;
    }
    std::string read(std::uint64_t offset, std::uint64_t length) final {
        return scratch_.read(offset, length);
    }

protected:
    /// False at the end.
    virtual bool make_more() = 0;

    void append(std::string_view piece) {
        scratch_.append(piece);
        size_ += piece.size();
    }
    const File& made() const { return scratch_; }
    std::uint64_t made_size() const { return size_; }

private:
    File scratch_ = File::scratch();
    std::mutex mutex_;
    std::atomic<std::uint64_t> size_ = 0;
    bool has_ended_ = false;
};

/// What has come from `offset` on, up to 128 kB. It waits for one byte only, and is empty at the end.
inline std::string next_piece(Bytes& bytes, std::uint64_t offset) {
    constexpr std::uint64_t longest = 1 << 17;
    const std::uint64_t there = bytes.await(offset + 1);
    return there > offset ? bytes.read(offset, std::min(there - offset, longest)) : "";
}

}  // namespace oscar
