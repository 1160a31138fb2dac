#pragma once

#include <optional>
#include <string>

#include "formats/fields/common/mesh_dialects.hpp"

namespace oscar {

/// For a block's `elem_type`. Nodes beyond the shape's own, as in the middle of a TETRA11, are not drawn.
std::optional<ElementShape> exodus_shape(const std::string& type, std::size_t nodes);

/// The corners of a side, which counts from 1, among its element's nodes in the file's order. None if there
/// is no such side. In space, the first two sides of a flat element are its faces.
std::vector<std::uint8_t> exodus_side(CellType type, long long side, bool is_in_space);

}  // namespace oscar
