#pragma once

// Collision shapes and their mass properties, derived from the recipes that modelers draw.

#include <map>
#include <memory>

#include "geometry/meshes/hull.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::liaisons {

/// Splits a transform into a pose and the scale along each axis that is applied before it.
std::pair<Pose, Vec3> pose_and_scale(const Mat4& transform);

struct MassProperties {
    double mass = 0;
    Vec3 centre{0};
    Mat3 inertia{0};  ///< About the centre.

    bool operator==(const MassProperties&) const = default;
};

/// The triangles of a hull or mesh shape, relative to the centroid of its points.
struct CollisionMesh : geometry::Polyhedron {
    Vec3 centroid{0};  ///< In the modeler's coordinates.
    MassProperties of_unit_density;
    double thickness = 0;
    double bounding_radius = 0;
};

/// One solid part of a body.
struct CollisionShape {
    enum class Kind : std::uint8_t { box, sphere, capsule, cylinder, plane, hull, mesh };

    Kind kind = Kind::sphere;
    /// A box's edge lengths. For round shapes: the radius, the height along y, and the radius of a cylinder's
    /// hole.
    Vec3 size{0};
    Pose pose;  ///< Relative to the body. A plane's normal is its y axis.
    std::shared_ptr<const CollisionMesh> mesh;

    /// Half the smallest extent. Something must travel about that far in one step to tunnel through it.
    double thickness() const;
    /// From the origin of its pose to its furthest point.
    double bounding_radius() const;
    bool operator==(const CollisionShape&) const = default;
};

/// What collides in place of geometry that is no primitive.
enum class StandIn : std::uint8_t { hull, mesh };

/// The collision meshes in use, so that copies of an actor share theirs.
struct CollisionMeshCache {
    std::map<Digest, std::weak_ptr<const CollisionMesh>> meshes;
};

/// The collision shape of what `recipe` draws under `transform`. Throws if that cannot be a solid.
CollisionShape collision_shape_of(const Recipe& recipe, const Mat4& transform, StandIn stand_in,
                                  geometry::GeometryStore& geometry, CollisionMeshCache& cache);

/// The mass properties at a density of 1. Where shapes overlap, the overlap counts twice.
MassProperties mass_of(const std::vector<CollisionShape>& shapes);

}  // namespace oscar::liaisons
