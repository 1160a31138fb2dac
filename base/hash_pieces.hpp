#pragma once

// Hashes data that is too large to hold in memory at once.

#include <functional>

#include "base/hash.hpp"

namespace oscar {

/// Equals `hash_bytes` of the concatenated chunks. They are numbered from 0, and an empty chunk ends them.
Digest hash_pieces(const std::function<std::string(std::size_t)>& piece_numbered);

}  // namespace oscar
