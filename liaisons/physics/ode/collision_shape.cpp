#include "liaisons/physics/ode/collision_shape.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/archive.hpp"
#include "geometry/meshes/convex_pieces.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::liaisons {
namespace {

constexpr int max_hull_vertices = 256;

/// Whether each edge is walked once in each direction, which makes the sums of their hashes cancel.
bool is_closed(const TriangleMesh& geometry) {
    const auto hash = [&](std::uint32_t point) { return hash_of(geometry.points[point] + 0.0F); };
    std::uint64_t sum = 0;
    for (const Triangle& triangle : geometry.triangles) {
        const std::array corners{hash(triangle[0]), hash(triangle[1]), hash(triangle[2])};
        for (int i = 0; i < 3; ++i) {
            const Digest& from = corners.at(i);
            const Digest& to = corners.at((i + 1) % 3);
            sum += from.low * to.high - to.low * from.high;
        }
    }
    return sum == 0;
}

/// Moves the points to their centroid, and measures them.
void centre_points(CollisionMesh& mesh) {
    for (const Vec3& point : mesh.points) mesh.centroid += point / static_cast<double>(mesh.points.size());
    for (Vec3& point : mesh.points) {
        mesh.bounds.add(point -= mesh.centroid);
        mesh.bounding_radius = std::max(mesh.bounding_radius, glm::length(point));
    }
}

void weigh_closed(CollisionMesh& mesh) {
    // A mesh is solid only from the side that it faces.
    if (geometry::moments_inside(mesh).volume < 0) {
        for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
    }
    mesh.moments = geometry::moments_inside(mesh);
    mesh.is_closed = mesh.moments.volume > 0;
}

void wrap_in_hull(CollisionMesh& mesh, bool keeps_hollows) {
    geometry::Polyhedron& hull = mesh;
    mesh.wrapped = std::exchange(hull, geometry::convex_hull(mesh.points, max_hull_vertices));
    double area = 0;
    Vec3 opening(0);
    for (const Triangle& triangle : mesh.wrapped.triangles) {
        const Vec3 face = face_vector(mesh.wrapped, triangle) / 2.0;
        area += glm::length(face);
        opening += face;
    }
    mesh.is_sheet = !mesh.is_closed && glm::length(opening) > 0.05 * area;
    mesh.is_concave = geometry::is_concave(mesh.wrapped, hull, mesh.is_sheet);
    mesh.has_hollows = keeps_hollows && mesh.is_concave;
    const Vec3 extent = mesh.bounds.high - mesh.bounds.low;
    mesh.thickness = std::min({extent.x, extent.y, extent.z}) / 2;
    if (mesh.has_hollows) {
        const double wall = std::max(mesh.moments.volume / area, 0.02 * mesh.bounding_radius);
        mesh.thickness = std::min(mesh.thickness, wall);
    }
    if (!mesh.is_closed) mesh.moments = geometry::moments_inside(hull);
}

std::shared_ptr<CollisionMesh> make_mesh(const Geometry& shape, const Vec3& scale) {
    if (!shape.is<TriangleMesh>() || shape.as<TriangleMesh>().triangles.empty())
        throw Error("it has no triangles");
    const auto& geometry = shape.as<TriangleMesh>();
    auto mesh = std::make_shared<CollisionMesh>();
    for (const Vec3f& point : geometry.points)
        mesh->points.push_back(scale * (geometry.origin + Vec3(point)));
    centre_points(*mesh);
    for (Triangle triangle : geometry.triangles) {
        if (scale.x * scale.y * scale.z < 0) std::swap(triangle[1], triangle[2]);
        const Vec3& first = mesh->points[triangle[0]];
        // ODE aborts on a triangle with no area.
        const Vec3 normal = glm::cross(mesh->points[triangle[1]] - first, mesh->points[triangle[2]] - first);
        if (glm::length(normal) > 1e-14 * mesh->bounding_radius * mesh->bounding_radius)
            mesh->triangles.push_back(triangle);
    }
    if (mesh->triangles.empty()) throw Error("it has no area");
    if (geometry.is_cut_from_solids || is_closed(geometry)) weigh_closed(*mesh);
    return mesh;
}

std::shared_ptr<const CollisionMesh> mesh_of(const Recipe& recipe, const Vec3& scale, StandIn stand_in,
                                             geometry::GeometryStore& geometry, CollisionMeshCache& cache) {
    auto& made = cache.meshes;
    const Digest key = hash_of(geometry.key(recipe), scale, stand_in);
    if (auto mesh = made[key].lock()) return mesh;
    std::erase_if(made, [](const auto& entry) { return entry.second.expired(); });
    const std::shared_ptr<CollisionMesh> mesh = make_mesh(*geometry.build(recipe), scale);
    mesh->key = key;
    mesh->round = RoundSolid::of(recipe, scale, mesh->centroid);
    if (stand_in != StandIn::mesh) wrap_in_hull(*mesh, stand_in == StandIn::pieces);
    if (mesh->is_closed && !mesh->round && recipe.shape_as<geometry::HullSource>() == nullptr)
        mesh->moments.add(geometry::moments_of_overlap({&mesh->solid(), 1}, mesh->bounds), -1);
    made[key] = mesh;
    return mesh;
}

std::optional<CollisionShape> primitive_shape(const Recipe& recipe, const Vec3& scale, StandIn stand_in) {
    using Kind = CollisionShape::Kind;
    const Vec3 by = glm::abs(scale);
    if (recipe.shape_as<geometry::DiscSource>() != nullptr) return CollisionShape{Kind::plane};
    if (const auto* box = recipe.shape_as<geometry::BoxSource>())
        return CollisionShape{Kind::box, box->size * by};
    // The rest are round, and must stay so when they are scaled.
    if (by.x != by.z) return std::nullopt;
    if (const auto* cylinder = recipe.shape_as<geometry::CylinderSource>();
        cylinder != nullptr && (cylinder->hole_radius == 0 || stand_in == StandIn::hull))
        return CollisionShape{Kind::cylinder,
                              Vec3(cylinder->radius, cylinder->height, cylinder->hole_radius) * by};
    if (by.x != by.y) return std::nullopt;
    if (const auto* sphere = recipe.shape_as<geometry::SphereSource>())
        return CollisionShape{Kind::sphere, {sphere->radius * by.x, 0, 0}};
    if (const auto* capsule = recipe.shape_as<geometry::CapsuleSource>())
        return CollisionShape{Kind::capsule, {capsule->radius * by.x, capsule->height * by.x, 0}};
    return std::nullopt;
}

}  // namespace

std::pair<Pose, Vec3> pose_and_scale(const Mat4& transform) {
    const Mat3 linear(transform);
    Vec3 scale(glm::length(linear[0]), glm::length(linear[1]), glm::length(linear[2]));
    if (!std::isnormal(scale.x * scale.y * scale.z)) throw Error("its scale is 0");
    if (glm::determinant(linear) < 0) scale.x = -scale.x;
    const Quat rotation = glm::normalize(glm::quat_cast(linear * Mat3(scaling(1.0 / scale))));
    // Rotation leaves rounding errors in the lengths, which must not look like a change of shape.
    for (int axis = 0; axis < 3; ++axis) {
        int exponent = 0;
        const double mantissa = std::frexp(scale[axis], &exponent);
        scale[axis] = std::ldexp(std::round(mantissa * 0x1p36), exponent - 36);
    }
    return {{Vec3(transform[3]), rotation}, scale};
}

double CollisionShape::thickness() const {
    switch (kind) {
        case Kind::box: return std::min({size.x, size.y, size.z}) / 2;
        case Kind::sphere:
        case Kind::capsule: return size.x;
        case Kind::cylinder: return std::min(size.x, size.y / 2);
        case Kind::plane: return infinity;
        default: return mesh->thickness;
    }
}

double CollisionShape::bounding_radius() const {
    switch (kind) {
        case Kind::box: return glm::length(size) / 2;
        case Kind::sphere:
        case Kind::capsule: return size.x + size.y / 2;
        case Kind::cylinder: return std::hypot(size.x, size.y / 2);
        case Kind::plane: return infinity;
        default: return mesh->bounding_radius;
    }
}

Bounds CollisionShape::bounds_at(const Pose& placement) const {
    return bounds().transformed(translation(placement.position) * glm::mat4_cast(placement.rotation));
}

Bounds CollisionShape::bounds() const {
    if (mesh) return mesh->bounds;
    const double half_height = size.y / 2 + (kind == Kind::cylinder ? 0 : size.x);
    const Vec3 half = kind == Kind::box ? size / 2.0 : Vec3(size.x, half_height, size.x);
    return {-half, half};
}

const std::vector<std::shared_ptr<const CollisionMesh>>& CollisionMesh::pieces() const {
    if (!pieces_.empty()) return pieces_;
    for (geometry::Polyhedron& hull : geometry::convex_pieces(wrapped, is_sheet)) {
        const auto piece = std::make_shared<CollisionMesh>();
        static_cast<geometry::Polyhedron&>(*piece) = std::move(hull);
        centre_points(*piece);
        pieces_.push_back(piece);
    }
    return pieces_;
}

const geometry::BoxTree& CollisionMesh::triangle_tree() const {
    if (triangle_tree_) return *triangle_tree_;
    std::vector<Bounds> boxes(triangles.size());
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        for (const std::uint32_t corner : triangles[i]) boxes[i].add(points[corner]);
    }
    return triangle_tree_.emplace(boxes);
}

CollisionShape collision_shape_of(const Recipe& recipe, const Mat4& transform, StandIn stand_in,
                                  geometry::GeometryStore& geometry, CollisionMeshCache& cache) {
    const auto [pose, scale] = pose_and_scale(transform);
    if (std::optional<CollisionShape> shape = primitive_shape(recipe, scale, stand_in)) {
        if (!(shape->thickness() > 1e-12)) throw Error("one of its sizes is 0");
        shape->pose = pose;
        return *shape;
    }
    // A sphere is drawn without triangles.
    const auto* sphere = recipe.shape_as<geometry::SphereSource>();
    const Recipe meshed = sphere != nullptr ? Recipe{geometry::CapsuleSource{sphere->radius, 0}} : recipe;
    const bool is_convex = meshed.shape_as<geometry::HullSource>() != nullptr ||
                           meshed.shape_as<geometry::CapsuleSource>() != nullptr;
    const StandIn chosen = is_convex ? StandIn::hull : stand_in;
    const auto mesh = mesh_of(meshed, scale, chosen, geometry, cache);
    return {chosen == StandIn::mesh ? CollisionShape::Kind::mesh : CollisionShape::Kind::hull,
            Vec3(0),
            {pose * mesh->centroid, pose.rotation},
            mesh};
}

}  // namespace oscar::liaisons
