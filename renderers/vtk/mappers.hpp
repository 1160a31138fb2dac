#pragma once

// Converts geometry, textures and colour maps to VTK's mappers and textures.

#include <vtkMapper.h>
#include <vtkSmartPointer.h>
#include <vtkTexture.h>

#include "stage/color/color.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::renderers {

/// Flips the geometry in x. OpenGL lights a face by its winding, so the actor's matrix must not mirror.
Geometry mirrored(Geometry geometry);
/// Null if the geometry has no texture or no uvs.
vtkSmartPointer<vtkTexture> texture_for(const Geometry& geometry);
/// `color` shows through wherever the geometry's own colours are transparent.
vtkSmartPointer<vtkMapper> mapper_for(const Geometry& geometry, const Color& color);
void set_colors(vtkMapper& mapper, const std::optional<ColorMap>& map, bool has_own);

}  // namespace oscar::renderers
