#pragma once

#include "formats/models/vrml_tree.hpp"
#include "geometry/modelling/facets.hpp"

namespace oscar {

/// Of a geometry node. Nothing for a type that cannot be drawn. Its errors have no place.
std::optional<Facets> vrml_shape(const VrmlNode& node);

/// Of an axis and an angle in radians.
Mat4 vrml_rotation(const glm::dvec4& turn);

}  // namespace oscar
