#pragma once

#include "formats/particles/dialects.hpp"

namespace oscar {

/// Unpacks the positions of an XTC step, in nanometres. `reader` stands at the precision.
std::vector<Vec3> unpack_xtc_positions(BinaryReader& reader, std::uint32_t atoms, bool has_long_length);

}  // namespace oscar
