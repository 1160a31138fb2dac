#pragma once

// Names the columns of the tables that OpenFOAM's function objects write, such as forces and probes.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace oscar::formats {

/// Whether these lines above a table list OpenFOAM's probes.
bool lists_probes(std::span<const std::string> preamble);

/// A name for each number in a row, from the comments above it. The heading `U` over `(1 2 3)` gives U_x, U_y
/// and U_z, and `forces(pressure viscous)` over `((1 2 3) (4 5 6))` gives forces_pressure_x and so on. Empty
/// if no comment fits the row.
std::vector<std::string> foam_headings(std::span<const std::string> preamble, std::string_view row);

}  // namespace oscar::formats
