#pragma once

// A vector for large arrays that are about to be filled. Its new items are left unset, so that the threads
// which fill it are the first to touch its memory, and touch it once.

#include <memory>
#include <vector>

#include "base/linux/heap.hpp"

namespace oscar::inline base {

template <class T>
struct UnsetAllocator {
    using value_type = T;

    UnsetAllocator() = default;
    template <class Other>
    UnsetAllocator(const UnsetAllocator<Other>& /*other*/) {}

    T* allocate(std::size_t count) {
        static_assert(alignof(T) <= alignof(std::max_align_t));
        return static_cast<T*>(allocate_array(count * sizeof(T)));
    }
    void deallocate(T* items, std::size_t count) { free_array(items, count * sizeof(T)); }
    template <class Item>
    void construct(Item* item) {
        ::new (static_cast<void*>(item)) Item;
    }
    bool operator==(const UnsetAllocator&) const = default;
};

/// `Buffer<T>(count)` and `resize(count)` leave numbers unset. `Buffer<T>(count, value)` sets them.
template <class T>
using Buffer = std::vector<T, UnsetAllocator<T>>;

}  // namespace oscar::inline base
