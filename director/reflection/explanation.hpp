#pragma once

// Implements `why:`, which explains how a slot got its value.

#include "director/dispatch.hpp"

namespace oscar::inline director {

/// What `why:` gives: a line for the slot and, indented, one for each input of a rule that gave it its value.
std::string explain(const SlotAddress& address);

}  // namespace oscar::inline director
