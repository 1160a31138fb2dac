#pragma once

// Formats the time for a LABEL that has a `clock=`.

#include "director/convert.hpp"
#include "stage/overlay.hpp"

namespace oscar::classes {

/// A label that tells the time of a liaison or a scene, in another unit if one is given.
overlay::Label clock_label(const Value& source, const std::optional<LocatedText>& unit);

}  // namespace oscar::classes
