#pragma once

// The operations of recipes for meshes that are applied in the late library `fields`. Their `apply` is
// defined in geometry/filters/, so the program calls it only through `apply_operation`.
//
// "The quantity" is the field that `QuantityOp` has put first.

#include "geometry/fields/reflection.hpp"
#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

/// Moves each point by the quantity: by a vector, or by a number along the normal.
struct WarpOp {
    double scale = 1;

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(scale); }
};

/// Gives the cross-section of the mesh in a plane.
struct SliceOp {
    Vec3 point{0};
    Vec3 normal{1, 0, 0};

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(point, normal); }
};

/// Removes what lies in front of a plane.
struct CutawayOp {
    Vec3 point{0};
    Vec3 normal{1, 0, 0};

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(point, normal); }
};

/// Gives the level sets of the quantity at these values.
struct IsosurfaceOp {
    std::vector<double> levels;

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(levels); }
};

/// Adds the mesh's reflection.
struct MirrorOp {
    Reflection mirror;

    static const OperationType type;
    CellMesh apply(const CellMesh& given) const;
    void fields(auto& visit) { visit(mirror); }
};

/// Adds the quantity's gradient as `gradient_field`, for a `DerivativesOp`.
struct GradientOp {
    bool has_point_values =
        false;  ///< Whether the quantity is on cells, and the next field has it at the points.

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(has_point_values); }
};

/// Where streamlines or tracers start.
struct FlowSeeds {
    std::vector<Vec3> positions;
    int count = 0;  ///< If there are no positions, this many are spread through the mesh.

    void fields(auto& visit) { visit(positions, count); }
};

/// Follows the quantity both ways from each seed.
struct StreamlinesOp {
    FlowSeeds seeds;
    double length = 0;  ///< The furthest that a line goes each way.

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(seeds, length); }
};

/// Gives the particles that the quantity has carried since the first step.
struct TracersOp {
    FlowSeeds seeds;
    double interval = 1;               ///< The time between releases.
    std::optional<double> steady_age;  ///< If set, the flow is held as it is now, for this long.

    static const OperationType type;
    static constexpr OperationTraits traits{.needs_history = true};
    CellMesh apply(const CellMesh& geometry, const OperationContext& context) const;
    void fields(auto& visit) { visit(seeds, interval, steady_age); }
};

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

/// Gives a lattice with only the first field, which is NaN outside the mesh.
struct VoxelsOp {
    int resolution = 0;  ///< The number of samples along the longest side.

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(resolution); }
};

}  // namespace oscar::geometry
