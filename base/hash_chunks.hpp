#pragma once

// Hashes data that is too large to hold in memory at once.

#include <functional>

#include "base/hash.hpp"

namespace oscar::inline base {

/// Equals `hash_bytes` of the concatenated chunks. They are numbered from 0, and an empty chunk ends them.
Digest hash_chunks(const std::function<std::string(std::size_t)>& get_chunk);

}  // namespace oscar::inline base
