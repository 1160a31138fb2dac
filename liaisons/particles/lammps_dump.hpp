#pragma once

#include "stage/data/format.hpp"

namespace oscar {

/// LAMMPS's `dump atom` and `dump custom` text files.
extern const Format lammps_dump_format;

}  // namespace oscar
