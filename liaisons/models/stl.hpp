#pragma once

#include "stage/data/format.hpp"

namespace oscar {

/// Binary and ASCII STL, told apart by content. Equal corners are merged into one point.
extern const Format stl_format;

/// By its content.
bool is_stl(const DataFile& file);

}  // namespace oscar
