#pragma once

// Content hashes, for cache keys and checksums.

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace oscar::inline base {

/// An XXH3-128 hash.
struct Digest {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    std::string hex() const;
    auto operator<=>(const Digest&) const = default;
    void fields(auto& visit) { visit(high, low); }
};

Digest hash_bytes(std::string_view bytes);

}  // namespace oscar::inline base
