#pragma once

// Maps Exodus II element types and side numbers to VTK's cell types and node order.

#include <optional>
#include <string>

#include "formats/fields/common/cell_lists.hpp"

namespace oscar::formats {

/// The shape for a block's `elem_type`. Extra nodes, as in the middle of a TETRA11, are not drawn.
std::optional<ElementShape> exodus_shape(const std::string& type, std::size_t nodes);

/// The corners of a side (counted from 1), as indices into the element's nodes in the file's order. Empty if
/// there is no such side. In 3D, the first two sides of a shell element are its faces.
std::vector<std::uint8_t> exodus_side(CellType type, long long side, bool is_3d);

}  // namespace oscar::formats
