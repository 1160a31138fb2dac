#include "base/linux/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace oscar::inline base {

void tune_heap_for_frames() {
    // What one frame frees the next one needs, and fresh pages are slow to come by.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

void* allocate_array(std::size_t bytes) {
    constexpr std::size_t huge_page = 2 << 20;
    auto* const items = static_cast<char*>(::operator new(bytes));
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(items) % huge_page;
    if (bytes >= 2 * huge_page) madvise(items + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
    return items;
}

void free_array(void* items, std::size_t /*bytes*/) {
    ::operator delete(items);
}

void release_free_pages() {
    malloc_trim(0);
}

}  // namespace oscar::inline base
