#pragma once

// Collision shapes, derived from the recipes that modelers draw.

#include <map>
#include <memory>

#include "geometry/meshes/volume_moments.hpp"
#include "geometry/modelling/box_tree.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/physics/ode/round_solid.hpp"

namespace oscar::liaisons {

/// Along a triangle's normal, and as long as twice its area.
inline Vec3 face_vector(const geometry::Polyhedron& mesh, const Triangle& triangle) {
    const auto& [a, b, c] = triangle;
    return glm::cross(mesh.points[b] - mesh.points[a], mesh.points[c] - mesh.points[a]);
}

/// Splits a transform into a pose and the scale along each axis that is applied before it.
std::pair<Pose, Vec3> pose_and_scale(const Mat4& transform);

/// The triangles of a hull or mesh shape, relative to the centroid of its points.
struct CollisionMesh : geometry::Polyhedron {
    Digest key;
    Vec3 centroid{0};  ///< In the modeler's coordinates.
    geometry::VolumeMoments moments;
    Bounds bounds;
    double thickness = 0;
    double bounding_radius = 0;
    std::optional<RoundSolid> round;

    /// For a hull: the triangles that it wraps.
    geometry::Polyhedron wrapped;
    bool is_closed = false;
    bool is_sheet = false;  ///< It is so open that it has no inside, like a bowl with no thickness.
    bool is_concave = false;
    bool has_hollows = false;  ///< It is concave, and other things may get inside its hull.

    /// The closed surface that it weighs by.
    const geometry::Polyhedron& solid() const {
        return is_closed && !wrapped.triangles.empty() ? wrapped : *this;
    }
    /// The convex decomposition of `wrapped`. It is made when first needed, as is the tree.
    const std::vector<std::shared_ptr<const CollisionMesh>>& pieces() const;
    const geometry::BoxTree& triangle_tree() const;

    /// What ODE has built from it, which all its colliders share.
    mutable std::shared_ptr<void> ode_data;

private:
    mutable std::vector<std::shared_ptr<const CollisionMesh>> pieces_;
    mutable std::optional<geometry::BoxTree> triangle_tree_;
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
    /// Along the axes of its pose.
    Bounds bounds() const;
    /// Those of the shape at this pose, in place of its own.
    Bounds bounds_at(const Pose& placement) const;
    bool operator==(const CollisionShape&) const = default;
};

/// What collides in place of geometry that is no primitive.
enum class StandIn : std::uint8_t { hull, mesh, pieces };

/// The collision meshes in use, so that copies of an actor share theirs.
struct CollisionMeshCache {
    std::map<Digest, std::weak_ptr<const CollisionMesh>> meshes;
};

/// The collision shape of what `recipe` draws under `transform`. Throws if that cannot be a solid.
CollisionShape collision_shape_of(const Recipe& recipe, const Mat4& transform, StandIn stand_in,
                                  geometry::GeometryStore& geometry, CollisionMeshCache& cache);

}  // namespace oscar::liaisons
