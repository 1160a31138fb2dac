#pragma once

// Reads the points, cells and fields of one `<Piece>` of a VTK XML file.

#include "formats/fields/common/field_request.hpp"
#include "formats/fields/vtk/grid_pieces.hpp"
#include "formats/fields/vtk/xml_arrays.hpp"

namespace oscar::formats {

/// `whole` is the grid of a parallel file that lists this one, if there is any.
MeshPiece read_xml_piece(const XmlArrays& file, const pugi::xml_node& piece, const pugi::xml_node& whole,
                         const FieldRequest& request, const PartMemo& memo);

}  // namespace oscar::formats
