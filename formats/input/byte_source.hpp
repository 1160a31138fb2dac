#pragma once

// Thread-safe random access to the content of a file, or of a stream that may still be arriving.

#include <cstdint>
#include <memory>
#include <string>

#include "base/bytes.hpp"

namespace oscar::formats {

class ByteSource {
public:
    static constexpr std::uint64_t all = ~std::uint64_t{0};

    virtual ~ByteSource() = default;

    /// Blocks until there are `wanted` bytes or no more can come, and returns how many are available.
    virtual std::uint64_t await(std::uint64_t wanted) = 0;
    /// The range must lie within what `await` has reported.
    virtual std::string read(std::uint64_t offset, std::uint64_t length) = 0;
    /// Like `read`, without a copy where that can be done.
    virtual Bytes map(std::uint64_t offset, std::uint64_t length) { return Bytes::of(read(offset, length)); }
    /// Whether the data is known to have ended early, as a compressed file's can.
    virtual bool is_truncated() const { return false; }
};

using ByteSourcePtr = std::shared_ptr<ByteSource>;

ByteSourcePtr bytes_of_file(const std::string& path);
ByteSourcePtr bytes_in_memory(std::string content);

}  // namespace oscar::formats
