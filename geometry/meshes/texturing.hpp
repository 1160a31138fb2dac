#pragma once

#include "stage/data/geometry.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar {

/// Triangles that have no texture coordinates get them from the sides of their box.
Geometry with_uvs(Geometry geometry);

/// Lays a picture over a surface, so many times each way. One with no texture coordinates gets them from the
/// nearest side of its box. Particles stay as they are.
Geometry with_texture(Geometry geometry, std::shared_ptr<const Texture> texture, const Vec2& repeats);

}  // namespace oscar
