#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace oscar {

/// The content of a file, which may still be arriving. Safe for many threads.
class Bytes {
public:
    static constexpr std::uint64_t all = ~std::uint64_t{0};

    virtual ~Bytes() = default;

    /// Waits until there are `wanted` bytes or no more can come, and gives how many there are by then.
    virtual std::uint64_t await(std::uint64_t wanted) = 0;
    /// Of those that have been awaited.
    virtual std::string read(std::uint64_t offset, std::uint64_t length) = 0;
    /// Whether it is known to have ended too early, as a compressed file can be.
    virtual bool is_cut_short() const { return false; }
};

using BytesPtr = std::shared_ptr<Bytes>;

BytesPtr bytes_of_file(const std::string& path);
BytesPtr bytes_in_memory(std::string content);

}  // namespace oscar
