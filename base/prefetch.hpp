#pragma once

// Cache prefetching for loops over arrays of pointers.

#include <cstddef>

namespace oscar::inline base {

/// Prefetches the first `bytes` of the object a few elements after `index`.
void prefetch_after(const auto& pointers, std::size_t index, std::size_t bytes) {
    constexpr std::size_t lead = 3;
    constexpr std::size_t line = 64;
    if (index + lead >= pointers.size()) return;
    for (std::size_t at = 0; at < bytes; at += line)
        __builtin_prefetch(reinterpret_cast<const char*>(pointers[index + lead]) + at);
}

}  // namespace oscar::inline base
