#pragma once

#include "geometry/store/file_shapes.hpp"
#include "stage/shot.hpp"

namespace oscar {

class GeometryStore;

/// An instance for a renderer that knows no programs or colour maps: its geometry has no fields, and its
/// colours, where it has any, and its texture multiply `color`.
struct Baked {
    Geometry geometry;
    Color color;
};

/// The program whose colours `baked` puts on a finer mesh. Null if there is none.
const SurfaceProgram* coloring_program(const Instance& instance);
/// With `may_texture`, a colour map becomes a texture, so that values are blended and not colours.
Baked baked(const Instance& instance, const Geometry& geometry, FileShapes* files, bool may_texture);
/// Of all that `baked` puts into the geometry.
Digest key_of_baked(const Instance& instance, GeometryStore& store);

}  // namespace oscar
