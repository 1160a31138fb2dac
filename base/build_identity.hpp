#pragma once

// Identifies this build and processor, for cache keys.

#include "base/hash.hpp"

namespace oscar::inline base {

/// Changes with the program, the libraries that compute its pictures, and the processor's instruction set.
/// It is part of every key, so nothing cached by another build is ever taken for this one's.
const Digest& build_identity();

}  // namespace oscar::inline base
