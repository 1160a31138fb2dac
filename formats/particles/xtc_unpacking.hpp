#pragma once

// Decompresses the coordinates of GROMACS's XTC trajectories.

#include "formats/particles/dialects.hpp"

namespace oscar::formats {

struct UnpackedPositions {
    PointSet points;
    Bounds bounds;  ///< As the step states them.
};

/// Unpacks the positions of one step, in angstroms. `reader` must be at the step's precision field.
UnpackedPositions unpack_xtc_positions(BinaryReader& reader, std::uint32_t atoms, bool has_long_length);

}  // namespace oscar::formats
