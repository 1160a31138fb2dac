#pragma once

// Hashes the content of a file of any size, for cache keys.

#include <optional>
#include <string>

#include "base/hash.hpp"
#include "base/keyed_store.hpp"

namespace oscar::inline base {

/// Nothing if the file is missing. A large file's hash is kept in `known` under its stamp. The file is noted
/// as one that a key depends on; see `note_keyed_file`.
std::optional<Digest> hash_of_file(const std::string& path, KeyedStore& known);

}  // namespace oscar::inline base
