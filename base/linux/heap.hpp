#pragma once

// Advice to glibc's allocator. It changes speed and the memory in use, and never a result.

#include <cstddef>

namespace oscar::inline base {

/// Suits the allocator to a process that draws frames. Call it before any thread starts.
void tune_heap_for_frames();

/// Allocates for a `Buffer`. A large array gets huge pages, which take a fraction of the time to touch.
void* allocate_array(std::size_t bytes);
void free_array(void* items, std::size_t bytes);

/// Gives back to the system the free pages that lie between blocks that are still in use.
void release_free_pages();

}  // namespace oscar::inline base
