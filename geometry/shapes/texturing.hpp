#pragma once

// Gives surfaces texture coordinates and textures.

#include "stage/data/geometry.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::geometry {

/// Adds texture coordinates, if a mesh has none, by projecting it onto the sides of its bounding box.
Geometry with_uvs(Geometry geometry);

/// Applies `with_uvs` and a texture, which is tiled `repeats` times along u and v. Particles are unchanged.
Geometry with_texture(Geometry geometry, std::shared_ptr<const Texture> texture, const Vec2& repeats);

}  // namespace oscar::geometry
