#pragma once

#include <vtkMapper.h>
#include <vtkSmartPointer.h>
#include <vtkTexture.h>

#include "stage/color/color.hpp"
#include "stage/data/geometry.hpp"

namespace oscar {

/// OpenGL lights a face by which way round it is seen, so a mirror must be in the geometry and not the
/// matrix.
Geometry mirrored(Geometry geometry);
/// Null if it has none.
vtkSmartPointer<vtkTexture> texture_for(const Geometry& geometry);
/// `color` shows between the geometry's own.
vtkSmartPointer<vtkMapper> mapper_for(const Geometry& geometry, const Color& color);
void set_colors(vtkMapper& mapper, const std::optional<ColorMap>& map, bool has_own);

}  // namespace oscar
