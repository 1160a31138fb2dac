#pragma once

// The operations that cut what is ready to draw: any surface, and spheres and sticks. Their planes are in the
// geometry's own coordinates. What a plane leaves of particles takes two instances, one for each of `ClipOp`
// and `CutParticlesOp`.

#include "geometry/meshes/cut_plane.hpp"
#include "geometry/recipes/operation.hpp"
#include "stage/shot.hpp"

namespace oscar::geometry {

struct Clip {
    CutPlane plane{{1, 0, 0}, 0};
    bool has_caps = true;
    /// Moves the plane back by this fraction of the geometry's radius. Then, of things that one plane cuts,
    /// the smaller has its cap on top.
    double setback = 0;

    void fields(auto& visit) { visit(plane, has_caps, setback); }
};

/// Removes what lies in front of a plane, and the spheres and sticks that it crosses. A lone sphere is cut.
struct ClipOp {
    Clip clip;
    bool draws_lines = false;  ///< Sticks are lines, and spheres are dots.

    static const OperationType type;
    Geometry apply(const Geometry& geometry) const;
    void fields(auto& visit) { visit(clip, draws_lines); }
};

/// Gives what is left of those spheres and sticks, as a mesh.
struct CutParticlesOp {
    Clip clip;

    static const OperationType type;
    Geometry apply(const Geometry& geometry) const;
    void fields(auto& visit) { visit(clip); }
};

/// Gives the caps alone.
struct CapsOp {
    Clip clip;

    static const OperationType type;
    Geometry apply(const Geometry& geometry) const;
    void fields(auto& visit) { visit(clip); }
};

// A model has a mesh for each material, so those that are open may close a solid between them. They are
// joined for their caps.

bool may_share_caps(const Instance& a, const Instance& b);
/// The sRGB colour that a mesh has in such a join, which keeps no textures.
Vec3 plain_color_of(const TriangleMesh& mesh, const Color& material_color);

}  // namespace oscar::geometry
