#pragma once

// Tessellates the geometry nodes of a VRML97 file.

#include "formats/models/vrml_tree.hpp"
#include "geometry/modelling/facets.hpp"

namespace oscar::formats {

/// Returns nothing for a type that cannot be drawn. Errors carry no location; the caller adds it.
std::optional<geometry::Facets> vrml_shape(const VrmlNode& node);

/// The matrix for an axis (x, y, z) and an angle in radians (w).
Mat4 vrml_rotation(const glm::dvec4& rotation);

}  // namespace oscar::formats
