#pragma once

#include "formats/steps/format.hpp"

// What VTK's three kinds of file have in common about their arrays.

namespace oscar {

/// The marks of ghosts are read unasked.
bool is_array_wanted(const WantedFields& wanted, const std::string& name);
/// One with no name, or with that of an earlier one, is said to be left out.
void add_array(CellMesh& geometry, Field field);

void leave_out_text_array(CellMesh& geometry, const std::string& name);
/// Of an array that belongs to the whole mesh. Nothing is said of those that only date the file.
void leave_out_field_data(CellMesh& geometry, const std::string& name);
/// In the order of preference.
inline constexpr std::array<const char*, 2> names_of_time{"TimeValue", "TIME"};

/// Without ghosts. Points with no cells at all become a cloud, as many programs write particles so.
CellMesh as_shown(CellMesh geometry);

}  // namespace oscar
