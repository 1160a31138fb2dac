#pragma once

// VTK's marks on points and cells that are hidden, or that belong to another piece of a mesh.

#include "stage/data/field.hpp"

namespace oscar::geometry {

inline constexpr const char* ghost_field = "vtkGhostType";
// The bits of its values.
inline constexpr unsigned duplicate_item = 1;
inline constexpr unsigned hidden_point = 2;

/// Whether an item has any of these bits. `ghosts` may be null.
inline bool has_ghost_mark(const Field* ghosts, std::size_t item, unsigned bits) {
    const float marks = ghosts != nullptr ? ghosts->scalar_at(item) : 0;
    return marks > 0 && marks < 256 && (static_cast<unsigned>(marks) & bits) != 0;
}

}  // namespace oscar::geometry
