#pragma once

#include <functional>

#include "base/hash.hpp"

namespace oscar {

/// What `hash_bytes` gives, for bytes that come in pieces, numbered from 0, until one is empty.
Digest hash_pieces(const std::function<std::string(std::size_t)>& piece_numbered);

}  // namespace oscar
