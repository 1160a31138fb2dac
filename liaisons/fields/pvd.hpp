#pragma once

#include "stage/data/format.hpp"

namespace oscar {

/// A ParaView collection (.pvd) of VTK XML files, or one such file as a single step.
extern const Format pvd_format;

}  // namespace oscar
