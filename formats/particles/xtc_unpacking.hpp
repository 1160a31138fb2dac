#pragma once

// Decompresses the coordinates of GROMACS's XTC trajectories.

#include "formats/particles/dialects.hpp"

namespace oscar::formats {

/// Unpacks the positions of one step, in nanometres. `reader` must be at the step's precision field.
std::vector<Vec3> unpack_xtc_positions(BinaryReader& reader, std::uint32_t atoms, bool has_long_length);

}  // namespace oscar::formats
