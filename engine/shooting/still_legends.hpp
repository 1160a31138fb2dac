#pragma once

// A legend says how far the data goes beyond its range. In a still that is told of the moment that is shown,
// and not by the script, which would have to work out every step of the run.

#include "stage/composition.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::engine {

Composition with_notes_on_ranges(Composition frame, geometry::GeometryStore& geometry);

}  // namespace oscar::engine
