#pragma once

#include "stage/data/format.hpp"

namespace oscar {

/// Finds the steps of a dump by their headers, counting the rows between without parsing them.
Scan scan_lammps_dump(const DataFile& file);

}  // namespace oscar
