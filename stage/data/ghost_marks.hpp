#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

// Bits of VTK's `ghost_field`.
inline constexpr unsigned duplicate_item = 1;
inline constexpr unsigned hidden_point = 2;

/// Whether an item has any of these bits. There may be no such field.
inline bool has_ghost_mark(const Field* ghosts, std::size_t item, unsigned bits) {
    const float marks = ghosts != nullptr ? ghosts->size_at(item) : 0;
    return marks > 0 && marks < 256 && (static_cast<unsigned>(marks) & bits) != 0;
}

}  // namespace oscar
