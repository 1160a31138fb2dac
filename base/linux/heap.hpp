#pragma once

// Advice to glibc's allocator. It changes speed and the memory in use, and never a result.

namespace oscar::inline base {

/// Suits the allocator to a process that draws frames. Call it before any thread starts.
void tune_heap_for_frames();

/// Gives back to the system the free pages that lie between blocks that are still in use.
void release_free_pages();

}  // namespace oscar::inline base
