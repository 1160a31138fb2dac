#pragma once

#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"
#include "stage/surface_program.hpp"

namespace oscar {

struct Material;

class FileShapes;
struct Shot;

/// The operation that moves a surface outwards by `amount` times the program's height.
Operation displacement_by(const SurfaceProgram& program, double amount, const Material& material);
/// Makes the displacements in a shot coarser the more there are, so that together they fit in memory.
void ration_displacements(Shot& shot);
Geometry displaced(const Operation& displacement, const Geometry& geometry, FileShapes* files);

}  // namespace oscar
