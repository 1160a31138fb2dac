#pragma once

// Settles which of an editor's segments lies over which, once for the whole film.

#include "classes/edit/segment.hpp"

namespace oscar::classes {

/// The frames that a segment is given, and its place among the others.
struct Placement {
    Segment* segment;
    std::int64_t first;
    std::int64_t end;
    std::size_t listed = 0;  ///< Its position among the editor's segments.
    std::size_t height = 0;  ///< Of two that are shown together, the higher is on top.
    /// Whether anything but what it dissolves from ever lies under it. It is then a layer throughout, so that
    /// its surround does not come and go.
    bool is_over = false;

    /// Whether the other ends under this one's dissolve or wipe, and so gives way to it.
    bool replaces(const Placement& other) const;
};

/// Sets `height` and `is_over`. The placements must be in the order of their starts.
void stack_layers(std::vector<Placement>& placed);

}  // namespace oscar::classes
