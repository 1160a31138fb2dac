#pragma once

// Lets a recipe start from a mesh that an open take holds. A take names each mesh by a hash of its content,
// so the names serve as keys.

#include "geometry/recipes/shape_source.hpp"

namespace oscar::formats {

struct TakeMeshSource {
    std::string name;

    static const geometry::ShapeType type;
    Geometry build(geometry::GeometryStore& store) const;
    void fields(auto& visit) { visit(name); }
};

/// A mesh between two shots of a take. See `blend_stored`.
struct BlendedTakeMeshSource {
    std::string earlier;
    std::string later;
    double fraction = 0;

    static const geometry::ShapeType type;
    Geometry build(geometry::GeometryStore& store) const;
    void fields(auto& visit) { visit(earlier, later, fraction); }
};

}  // namespace oscar::formats
