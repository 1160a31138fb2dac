#pragma once

// A parallel loop over indices, with deterministic errors.

#include <cstddef>
#include <functional>

namespace oscar::inline base {

/// If several calls fail, the lowest index's error is thrown, so the message does not depend on timing. While
/// it waits, the calling thread takes up no work from outside the loop.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

/// How many threads the loops may use.
std::size_t thread_count();

}  // namespace oscar::inline base
