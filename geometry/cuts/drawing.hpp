#pragma once

// The operations of recipes that turn a mesh into what a renderer can draw.

#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

/// Gives the mesh's outer faces, as triangles.
struct SkinOp {
    static const OperationType type;
    TriangleMesh apply(const CellMesh& geometry) const;
};

/// Gives the mesh's lines and lone points, as sticks and spheres.
struct WiresOp {
    double radius = 0;

    static const OperationType type;
    ParticleSet apply(const CellMesh& geometry) const;
    void fields(auto& visit) { visit(radius); }
};

/// Gives the edges of the mesh's outer faces, as sticks.
struct EdgesOp {
    double radius = 0;
    std::optional<double> min_degrees;  ///< If set, only the edges that are at least this sharp.

    static const OperationType type;
    ParticleSet apply(const CellMesh& geometry) const;
    void fields(auto& visit) { visit(radius, min_degrees); }
};

/// Gives sections through the curved parts of the mesh's skin, as sticks. With its sharp edges they outline
/// it.
struct SectionsOp {
    double radius = 0;
    double crease_degrees = 0;

    static const OperationType type;
    ParticleSet apply(const CellMesh& geometry) const;
    void fields(auto& visit) { visit(radius, crease_degrees); }
};

}  // namespace oscar::geometry
