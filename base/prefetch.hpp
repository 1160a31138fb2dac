#pragma once

#include <cstddef>

namespace oscar {

/// In a walk over many objects, asks early for the first `bytes` of the one that is a few places after
/// `index`.
void prefetch_after(const auto& pointers, std::size_t index, std::size_t bytes) {
    constexpr std::size_t lead = 3;
    constexpr std::size_t line = 64;
    if (index + lead >= pointers.size()) return;
    for (std::size_t at = 0; at < bytes; at += line)
        __builtin_prefetch(reinterpret_cast<const char*>(pointers[index + lead]) + at);
}

}  // namespace oscar
