#pragma once

#include <map>
#include <memory>

#include "geometry/meshes/hull.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar {

/// A transform as a pose, and the stretch along each axis that comes before it.
std::pair<Pose, Vec3> pose_and_scale(const Mat4& transform);

struct MassProperties {
    double mass = 0;
    Vec3 centre{0};
    Mat3 inertia{0};  ///< About the centre.

    bool operator==(const MassProperties&) const = default;
};

/// The triangles of a form, about the middle of its points.
struct FormMesh : Polyhedron {
    Vec3 middle{0};  ///< In the modeler's coordinates.
    MassProperties of_unit_density;
    double thickness = 0;
    double reach = 0;
};

/// One solid part of a body.
struct Form {
    enum class Kind : std::uint8_t { box, sphere, capsule, cylinder, plane, hull, mesh };

    Kind kind = Kind::sphere;
    /// A box's edges. For round forms: the radius, the height along y, and the radius of a cylinder's hole.
    Vec3 size{0};
    Pose pose;  ///< In its body. A plane faces its y.
    std::shared_ptr<const FormMesh> mesh;

    /// Half its least extent. Something must travel about that far in one step to pass through it.
    double thickness() const;
    /// From the origin of its pose to its furthest point.
    double reach() const;
    bool operator==(const Form&) const = default;
};

/// What stands in for a shape that has no exact form.
enum class StandIn : std::uint8_t { hull, mesh };

/// The meshes of forms that are in use, so that copies of an actor share theirs.
struct FormMeshCache {
    std::map<Digest, std::weak_ptr<const FormMesh>> meshes;
};

/// The form of what `recipe` draws, when it is placed by `transform`. An error if it cannot be a solid.
Form form_of(const Recipe& recipe, const Mat4& transform, StandIn stand_in, GeometryStore& geometry,
             FormMeshCache& cache);

/// At a density of 1. Where forms overlap, that part counts twice.
MassProperties mass_of(const std::vector<Form>& forms);

}  // namespace oscar
