#pragma once

#include "classes/materials/material.hpp"

namespace oscar {

/// The material's pattern, bump map and surface as one program, with the present values of the slots and
/// variables that they read. Nothing if it has none of them.
std::optional<SurfaceProgram> compile_surface(const SurfaceMaterial& material, bool with_texture);

}  // namespace oscar
