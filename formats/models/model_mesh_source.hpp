#pragma once

// Lets a recipe start from one mesh of a model, which the `ModelLibrary` must have opened.

#include "geometry/recipes/shape_source.hpp"

namespace oscar::formats {

struct ModelMeshSource {
    std::string path;
    std::uint32_t mesh = 0;  ///< Its index in the `ModelOutline`.

    static const geometry::ShapeType type;
    Geometry build(geometry::GeometryStore& store) const;
    Digest key(geometry::GeometryStore& store) const;
    void fields(auto& visit) { visit(path, mesh); }
};

}  // namespace oscar::formats
