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
/// Hashes many bytes on all cores. The result is not that of `hash_bytes`.
Digest hash_in_blocks(std::string_view bytes);

/// Hashes the items of a vector or an array, which must have no padding.
template <class List>
Digest hash_items(const List& items) {
    return hash_in_blocks({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0])});
}

}  // namespace oscar::inline base
