#pragma once

#include "classes/materials/material.hpp"

namespace oscar {

/// A pattern as a surface: a block with the parameters `at`, `p` and `n` (the position and the normal, with
/// the pattern's axis as y and its size as 1), `blur` (a pixel's width there) and `other` (the second
/// colour).
const char* text_of(Pattern pattern);

}  // namespace oscar
