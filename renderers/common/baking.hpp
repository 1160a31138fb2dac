#pragma once

// Bakes colour maps and surface programs into vertex colours or textures, for renderers that lack them.

#include "geometry/store/file_shapes.hpp"
#include "stage/shot.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::renderers {

/// The baked geometry has no fields. Its colours and its texture, where it has them, multiply `color`.
struct BakedInstance {
    Geometry geometry;
    Color color;
};

/// The surface program whose colours `baked` evaluates on a refined mesh. Null if no program sets a colour.
const SurfaceProgram* coloring_program(const Instance& instance);
/// With `may_texture`, a colour map becomes a texture, so that values are blended and not colours.
BakedInstance baked(const Instance& instance, const Geometry& geometry, geometry::FileShapes* files,
                    bool may_texture);
/// A hash of every input that affects the baked geometry.
Digest key_of_baked(const Instance& instance, geometry::GeometryStore& store);

}  // namespace oscar::renderers
