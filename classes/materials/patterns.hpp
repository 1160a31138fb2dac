#pragma once

// The built-in procedural patterns, written as surface blocks in the script's language.

#include "classes/materials/material.hpp"

namespace oscar::classes {

/// The source of a pattern's block. Its parameters are `at`, `p` and `n` (the position and the normal, with
/// the pattern's axis as y and its size as 1), `blur` (a pixel's width there) and `other` (the second
/// colour).
const char* text_of(Pattern pattern);

}  // namespace oscar::classes
