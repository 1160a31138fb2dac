#pragma once

// Compiles a material's blocks into a SurfaceProgram. Expressions are the work of classes/formula/, and this
// adds statements, the point, and the script's variables and functions. It runs on the script's thread.

#include "classes/materials/material.hpp"

namespace oscar::classes {

/// The material's pattern, bump map and surface as one program, with the present values of the slots and
/// variables that they read. Nothing if it has none of them.
std::optional<SurfaceProgram> compile_surface(const SurfaceMaterial& material, bool with_texture);

}  // namespace oscar::classes
