#pragma once

// Reads numbers of either byte order from binary files, with errors that give the byte offset.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/error.hpp"

namespace oscar::inline base {

inline Error corruption_error_at(const std::string& path, std::uint64_t offset, const std::string& what) {
    return Error("at byte " + std::to_string(offset) + ": " + what).in_file(path);
}

/// The location to report for a binary file that is truncated.
inline Location truncation_location(const std::string& path, std::uint64_t offset) {
    return {.file = path, .excerpt = " (from byte " + std::to_string(offset) + ")"};
}

/// Takes numbers off the front of some bytes of a file. Running out is an error that names the offset.
class BinaryReader {
public:
    BinaryReader(std::string_view bytes, bool is_big_endian, const std::string& path, std::uint64_t offset)
        : rest_(bytes), is_big_endian_(is_big_endian), path_(path), offset_(offset) {}

    template <class T>
    T take() {
        std::array<char, sizeof(T)> raw{};
        take_bytes(sizeof(T)).copy(raw.data(), raw.size());
        if (is_big_endian_) std::reverse(raw.begin(), raw.end());
        return std::bit_cast<T>(raw);
    }
    /// `size` is 1, 2, 4 or 8 bytes.
    long double take_integer(std::uint64_t size, bool is_signed) {
        const auto convert = [&]<class Unsigned>(Unsigned bits) {
            return is_signed ? static_cast<long double>(static_cast<std::make_signed_t<Unsigned>>(bits))
                             : static_cast<long double>(bits);
        };
        if (size <= 2) return size == 1 ? convert(take<std::uint8_t>()) : convert(take<std::uint16_t>());
        return size == 4 ? convert(take<std::uint32_t>()) : convert(take<std::uint64_t>());
    }
    std::string_view take_bytes(std::uint64_t count) {
        if (count > rest_.size()) throw corruption_error("the data ends too early");
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        offset_ += count;
        return taken;
    }
    std::uint64_t offset() const { return offset_; }
    Error corruption_error(const std::string& what) const {
        return corruption_error_at(path_, offset_, what);
    }

private:
    std::string_view rest_;
    bool is_big_endian_;
    const std::string& path_;
    std::uint64_t offset_;
};

}  // namespace oscar::inline base
