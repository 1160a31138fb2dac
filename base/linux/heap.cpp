#include "base/linux/heap.hpp"

#include <malloc.h>

namespace oscar::inline base {

void tune_heap_for_frames() {
    // With a heap for each thread, each would keep its own stock of freed meshes and frames.
    mallopt(M_ARENA_MAX, 1);
    // What one frame frees the next one needs, and fresh pages are slow to come by.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

void release_free_pages() {
    malloc_trim(0);
}

}  // namespace oscar::inline base
