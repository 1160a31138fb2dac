#pragma once

// A parallel loop over indices, with deterministic errors.

#include <cstddef>
#include <functional>

namespace oscar::inline base {

/// If several calls fail, the lowest index's error is thrown, so the message does not depend on timing.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace oscar::inline base
