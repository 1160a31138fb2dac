#pragma once

#include "stage/color/texture.hpp"
#include "stage/geometry/geometry.hpp"

namespace oscar {

/// Lays a picture over a surface, so many times each way. One with no texture coordinates gets them from the
/// nearest side of its box. Particles stay as they are.
Geometry with_texture(Geometry geometry, std::shared_ptr<const Texture> texture, const Vec2& repeats);

}  // namespace oscar
