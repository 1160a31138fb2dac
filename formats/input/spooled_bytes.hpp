#pragma once

// A base for byte sources that are derived from another, as by decompression. The output is produced in
// chunks, only as far as it is read, and spooled to a temporary file.

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "formats/input/byte_source.hpp"

namespace oscar::formats {

class SpooledBytes : public ByteSource {
public:
    std::uint64_t await(std::uint64_t wanted) final {
        if (size_ >= wanted) return size_;  // no lock: a thread blocked on a pipe may hold it
        const std::scoped_lock lock(mutex_);
        while (size_ < wanted && !has_ended_) {
            check_interrupt();
            has_ended_ = !produce_chunk();
        }
        return size_;
    }
    std::string read(std::uint64_t offset, std::uint64_t length) final {
        return scratch_.read(offset, length);
    }
    Bytes map(std::uint64_t offset, std::uint64_t length) final { return scratch_.map(offset, length); }

protected:
    /// Appends the next chunk of output. Returns false at the end of the input.
    virtual bool produce_chunk() = 0;

    void append(std::string_view chunk) {
        scratch_.append(chunk);
        size_ += chunk.size();
    }
    const File& spool() const { return scratch_; }
    std::uint64_t spool_size() const { return size_; }

private:
    File scratch_ = File::scratch();
    std::mutex mutex_;
    std::atomic<std::uint64_t> size_ = 0;
    bool has_ended_ = false;
};

/// Up to 128 kB of what is available from `offset` on. Blocks for the first byte only; empty at the end.
inline std::string read_chunk(ByteSource& bytes, std::uint64_t offset) {
    constexpr std::uint64_t max_chunk = 1 << 17;
    const std::uint64_t available = bytes.await(offset + 1);
    return available > offset ? bytes.read(offset, std::min(available - offset, max_chunk)) : "";
}

}  // namespace oscar::formats
