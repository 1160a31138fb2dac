#include "liaisons/physics/ode/overlap.hpp"

#include <algorithm>

#include "liaisons/physics/ode/ode_overlap.hpp"
#include "liaisons/physics/ode/prisms.hpp"

namespace oscar::liaisons {
namespace {

using ShapeKind = CollisionShape::Kind;
using Patch = std::vector<ContactPoint>;

/// Normals that are nearer than this belong to one patch.
constexpr double same_patch_cosine = 0.98;

struct Face {
    Vec3 normal;
    Vec3 point;
};

bool is_round(const Collider& collider) {
    return collider.shape.mesh && collider.shape.mesh->round;
}

bool is_hollow(const Collider& collider) {
    return collider.shape.mesh && collider.shape.mesh->has_hollows;
}

/// Whether its hull is only a stand-in for something finer.
bool is_refined(const Collider& collider) {
    return collider.shape.kind == ShapeKind::hull && (is_round(collider) || is_hollow(collider));
}

Face face_of(const CollisionMesh& mesh, const Triangle& triangle) {
    return {unit_or_zero(face_vector(mesh, triangle)), mesh.points[triangle[0]]};
}

/// The faces of a convex shape that something could lie on.
std::vector<Face> flat_faces(const CollisionShape& shape) {
    std::vector<Face> faces;
    if (shape.kind == ShapeKind::plane) faces.push_back({{0, 1, 0}, Vec3(0)});
    for (int side = 0; side < 6; ++side) {
        const Vec3 normal = Mat3(side < 3 ? 1 : -1)[side % 3];
        if (shape.kind == ShapeKind::box || (shape.kind == ShapeKind::cylinder && side % 3 == 1))
            faces.push_back({normal, normal * shape.size / 2.0});
    }
    constexpr std::size_t max_hull_faces = 64;
    if (shape.kind == ShapeKind::hull && shape.mesh->triangles.size() <= max_hull_faces) {
        for (const Triangle& triangle : shape.mesh->triangles)
            faces.push_back(face_of(*shape.mesh, triangle));
    }
    return faces;
}

/// The points on which a shape could rest against a plane that lies in this direction.
std::vector<Vec3> points_towards(const CollisionShape& shape, const Vec3& direction) {
    if (shape.mesh)
        return shape.mesh->round ? shape.mesh->round->points_towards(direction) : shape.mesh->points;
    if (shape.kind == ShapeKind::box) return shape.bounds().corners();
    const double across = std::hypot(direction.x, direction.z);
    const Vec3 out =
        shape.size.x * (across > 1e-12 ? Vec3(direction.x, 0, direction.z) / across : Vec3(1, 0, 0));
    const Vec3 aside(out.z, 0, -out.x);
    const Vec3 end(0, std::copysign(shape.size.y / 2, direction.y), 0);
    return {end + out, end - out, end + aside, end - aside, out - end};
}

/// The outermost points of a box, a cylinder or a hull that lie behind a face. `placement` takes it to the
/// face's coordinates.
Patch points_behind(const CollisionShape& shape, const Pose& placement, const Face& face) {
    const Vec3 down = glm::conjugate(placement.rotation) * -face.normal;
    const double height = glm::dot(placement.position - face.point, face.normal);
    Patch patch;
    for (const Vec3& point : points_towards(shape, down)) {
        const double depth = glm::dot(point, down) - height;
        if (depth >= 0) patch.push_back({placement * point, face.normal, depth});
    }
    return patch;
}

double depth_of(const Patch& patch) {
    return patch.empty() ? -infinity : std::ranges::max(patch, {}, &ContactPoint::depth).depth;
}

Pose placement_in(const Collider& one, const Collider& other) {
    const Pose own = one.pose();
    const Pose frame = other.pose();
    return {frame.apply_inverse(own.position), glm::conjugate(frame.rotation) * own.rotation};
}

Patch in_world(Patch patch, const Pose& pose) {
    for (ContactPoint& point : patch)
        point = {pose * point.position, pose.rotation * point.normal, point.depth};
    return patch;
}

/// The contact with one flat face of a convex shape. Nothing if it reaches over an edge of that face.
std::optional<Patch> on_flat_face(const Collider& solid, const Collider& other) {
    const Pose placement = placement_in(solid, other);
    std::optional<Patch> shallowest;
    for (const Face& face : flat_faces(other.shape)) {
        if (other.shape.kind != ShapeKind::plane &&
            glm::dot(placement.position - face.point, face.normal) < 0)
            continue;
        Patch patch = points_behind(solid.shape, placement, face);
        if (patch.empty()) return patch;
        if (!shallowest || depth_of(patch) < depth_of(*shallowest)) shallowest = std::move(patch);
    }
    const auto is_under_face = [&](const ContactPoint& point) {
        const double margin = 1e-9 * solid.shape.bounding_radius();
        return !clip_line(other.shape, point.position, point.normal, {-margin, point.depth}).empty();
    };
    if (!shallowest || !std::ranges::all_of(*shallowest, is_under_face)) return std::nullopt;
    return in_world(*shallowest, other.pose());
}

bool lies_over(const CollisionMesh& mesh, const Triangle& triangle, const ContactPoint& point) {
    for (int i = 0; i < 3; ++i) {
        const Vec3& from = mesh.points[triangle.at(i)];
        const Vec3 edge = mesh.points[triangle.at((i + 1) % 3)] - from;
        if (glm::dot(glm::cross(edge, point.position - from), point.normal) < -1e-9 * glm::dot(edge, edge))
            return false;
    }
    return true;
}

/// The contacts with the faces of a mesh's triangles, but not with their edges.
Patch on_triangles(const Collider& solid, const Collider& other) {
    const CollisionMesh& mesh = *other.shape.mesh;
    const Pose placement = placement_in(solid, other);
    const Bounds reach = solid.shape.bounds_at(placement);
    Patch patch;
    mesh.triangle_tree().for_each_overlapping(reach.grown(0.01 * reach.radius()), [&](std::uint32_t index) {
        const Face face = face_of(mesh, mesh.triangles[index]);
        if (glm::dot(placement.position - face.point, face.normal) < 0) return;
        const Patch behind = points_behind(solid.shape, placement, face);
        // Something that reaches far behind the face is beside it, as a ring is round a peg.
        if (depth_of(behind) > solid.shape.thickness()) return;
        for (const ContactPoint& point : behind) {
            if (lies_over(mesh, mesh.triangles[index], point)) patch.push_back(point);
        }
    });
    return in_world(patch, other.pose());
}

/// A hollow hull's pieces that are near the other, or else the collider itself.
std::vector<const Collider*> pieces_near(const Collider& collider, const Collider& other) {
    if (!is_hollow(collider)) return {&collider};
    const Bounds reach = other.bounds();
    std::vector<const Collider*> near;
    for (const std::unique_ptr<Collider>& piece : collider.pieces()) {
        if (geometry::boxes_overlap(piece->bounds(), reach)) near.push_back(piece.get());
    }
    return near;
}

bool shares_normal(const Patch& patch, const ContactPoint& point) {
    return std::ranges::any_of(patch, [&](const ContactPoint& other) {
        return glm::dot(point.normal, other.normal) > same_patch_cosine;
    });
}

/// Between the pieces of curved things, which are many, one point each will do.
bool needs_whole_patch(const Collider& a, const Collider& b) {
    constexpr std::size_t few_triangles = 20;
    return !a.shape.mesh || !b.shape.mesh ||
           std::min(a.shape.mesh->triangles.size(), b.shape.mesh->triangles.size()) <= few_triangles;
}

/// Adds the contacts of their convex pieces, but for those that the patch already stands for.
void add_piece_contacts(const Collider& solid, const Collider& other, Patch& patch) {
    const auto is_known = [&](const ContactPoint& point) { return shares_normal(patch, point); };
    Patch found;
    const bool has_pieces = is_hollow(solid) || is_hollow(other);
    find_ode_overlap(solid, other, found, !has_pieces);
    if (std::ranges::all_of(found, is_known)) return;
    if (has_pieces) {
        found.clear();
        const std::vector<const Collider*> others = pieces_near(other, solid);
        for (const Collider* piece : pieces_near(solid, other)) {
            const Bounds reach = piece->bounds();
            for (const Collider* other_piece : others) {
                if (geometry::boxes_overlap(reach, other_piece->bounds()))
                    find_ode_overlap(*piece, *other_piece, found, needs_whole_patch(*piece, *other_piece));
            }
        }
    }
    std::erase_if(found, is_known);
    patch.insert(patch.end(), found.begin(), found.end());
}

/// The normals push the sphere.
std::optional<Patch> with_sphere(const Collider& sphere, const Collider& solid) {
    const CollisionMesh& mesh = *solid.shape.mesh;
    const bool is_true_to_shape = solid.shape.kind == ShapeKind::mesh || !mesh.is_concave || mesh.has_hollows;
    Patch patch;
    if (mesh.round && mesh.round->can_meet_spheres() && is_true_to_shape) {
        mesh.round->add_sphere_contacts(placement_in(sphere, solid).position, sphere.shape.size.x, patch);
        return in_world(patch, solid.pose());
    }
    return std::nullopt;
}

/// The normals push the cylinder. ODE stands one that is tilted by a hair on a single point, where it rocks.
std::optional<Patch> with_cylinder(const Collider& cylinder, const Collider& other) {
    if (cylinder.shape.kind != ShapeKind::cylinder) return std::nullopt;
    if (std::optional<Patch> patch = side_contacts(cylinder, other)) return patch;
    if (other.shape.kind != ShapeKind::plane && other.shape.kind != ShapeKind::box) return std::nullopt;
    return on_flat_face(cylinder, other);
}

Patch refined_overlap(const Collider& solid, const Collider& other) {
    if (!is_refined(other)) {
        if (std::optional<Patch> patch = on_flat_face(solid, other)) return *patch;
    }
    Patch patch = other.shape.kind == ShapeKind::mesh ? on_triangles(solid, other) : Patch();
    add_piece_contacts(solid, other, patch);
    return patch;
}

/// Pieces fit a curved hollow only roughly. So a sphere, or a thing that may lie in it, meets its true
/// surface.
bool meets_surface_of(const Collider& thing, const Collider& vessel) {
    return is_hollow(vessel) && vessel.shape.mesh->is_closed &&
           (thing.shape.kind == ShapeKind::sphere ||
            (thing.shape.kind != ShapeKind::mesh &&
             thing.shape.bounding_radius() < 0.5 * vessel.shape.bounding_radius()));
}

/// Keeps a few points for each direction, with their normals times `sign`.
void add_thinned(Patch patch, double sign, Patch& points) {
    constexpr std::ptrdiff_t few = 4;
    for (ContactPoint& point : patch) point.normal *= sign;
    for (auto from = patch.begin(), to = from; from != patch.end(); from = to) {
        to = std::stable_partition(from, patch.end(), [normal = from->normal](const ContactPoint& point) {
            return glm::dot(point.normal, normal) > same_patch_cosine;
        });
        if (to - from <= few)
            points.insert(points.end(), from, to);
        else
            add_extreme_points({from, to}, points);
    }
}

/// The normals push the thing.
Patch in_vessel(const Collider& thing, const Collider& vessel) {
    if (thing.shape.kind == ShapeKind::box || thing.shape.kind == ShapeKind::hull)
        return refined_overlap(thing, vessel.surface());
    Patch patch;
    find_ode_overlap(thing, vessel.surface(), patch);
    return patch;
}

}  // namespace

void find_overlap(const Collider& first, const Collider& second, std::vector<ContactPoint>& points) {
    if (first.shape.kind == ShapeKind::sphere && second.shape.mesh) {
        if (std::optional<Patch> patch = with_sphere(first, second)) return add_thinned(*patch, 1, points);
    }
    if (second.shape.kind == ShapeKind::sphere && first.shape.mesh) {
        if (std::optional<Patch> patch = with_sphere(second, first)) return add_thinned(*patch, -1, points);
    }
    if (std::optional<Patch> patch = with_cylinder(first, second)) return add_thinned(*patch, 1, points);
    if (std::optional<Patch> patch = with_cylinder(second, first)) return add_thinned(*patch, -1, points);
    if (meets_surface_of(first, second)) return add_thinned(in_vessel(first, second), 1, points);
    if (meets_surface_of(second, first)) return add_thinned(in_vessel(second, first), -1, points);
    if (is_refined(first)) return add_thinned(refined_overlap(first, second), 1, points);
    if (is_refined(second)) return add_thinned(refined_overlap(second, first), -1, points);
    find_ode_overlap(first, second, points);
}

}  // namespace oscar::liaisons
