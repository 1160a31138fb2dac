#include "liaisons/physics/ode/collision_shape.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/archive.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::liaisons {
namespace {

using std::numbers::pi;

constexpr int max_hull_vertices = 256;

Mat3 diagonal(const Vec3& entries) {
    return {scaling(entries)};
}

/// What a point mass at `offset` adds to an inertia.
Mat3 inertia_of_point(double mass, const Vec3& offset) {
    return mass * (Mat3(glm::dot(offset, offset)) - glm::outerProduct(offset, offset));
}

/// Sums the tetrahedra between the origin and each triangle. The mass is negative if the mesh faces inwards.
MassProperties mass_inside(const geometry::Polyhedron& mesh) {
    MassProperties sum;
    Mat3 covariance(0);
    for (const Triangle& triangle : mesh.triangles) {
        const Mat3 corners(mesh.points[triangle[0]], mesh.points[triangle[1]], mesh.points[triangle[2]]);
        const double volume = glm::determinant(corners) / 6;
        const Vec3 total = corners * Vec3(1);
        sum.mass += volume;
        sum.centre += volume * total / 4.0;
        covariance += volume / 20 * (corners * glm::transpose(corners) + glm::outerProduct(total, total));
    }
    if (sum.mass == 0) return {};

    sum.centre /= sum.mass;
    sum.inertia = Mat3(covariance[0][0] + covariance[1][1] + covariance[2][2]) - covariance -
                  inertia_of_point(sum.mass, sum.centre);
    return sum;
}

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

std::shared_ptr<const CollisionMesh> make_mesh(const Geometry& shape, const Vec3& scale, StandIn stand_in) {
    if (!shape.is<TriangleMesh>() || shape.as<TriangleMesh>().triangles.empty())
        throw Error("it has no triangles");
    const auto& geometry = shape.as<TriangleMesh>();
    auto mesh = std::make_shared<CollisionMesh>();
    for (const Vec3f& point : geometry.points)
        mesh->points.push_back(scale * (geometry.origin + Vec3(point)));
    for (const Vec3& point : mesh->points) mesh->centroid += point / static_cast<double>(mesh->points.size());
    Bounds bounds;
    for (Vec3& point : mesh->points) {
        bounds.add(point -= mesh->centroid);
        mesh->bounding_radius = std::max(mesh->bounding_radius, glm::length(point));
    }
    for (Triangle triangle : geometry.triangles) {
        if (scale.x * scale.y * scale.z < 0) std::swap(triangle[1], triangle[2]);
        const Vec3& first = mesh->points[triangle[0]];
        // ODE aborts on a triangle with no area.
        const Vec3 normal = glm::cross(mesh->points[triangle[1]] - first, mesh->points[triangle[2]] - first);
        if (glm::length(normal) > 1e-14 * mesh->bounding_radius * mesh->bounding_radius)
            mesh->triangles.push_back(triangle);
    }
    if (mesh->triangles.empty()) throw Error("it has no area");
    if (geometry.is_cut_from_solids || is_closed(geometry)) {
        // A mesh is solid only from the side that it faces.
        if (mass_inside(*mesh).mass < 0) {
            for (Triangle& triangle : mesh->triangles) std::swap(triangle[1], triangle[2]);
        }
        mesh->of_unit_density = mass_inside(*mesh);
    }
    if (stand_in == StandIn::mesh) return mesh;

    static_cast<geometry::Polyhedron&>(*mesh) = geometry::convex_hull(mesh->points, max_hull_vertices);
    if (mesh->of_unit_density.mass == 0) mesh->of_unit_density = mass_inside(*mesh);
    const Vec3 extent = bounds.high - bounds.low;
    mesh->thickness = std::min({extent.x, extent.y, extent.z}) / 2;
    return mesh;
}

std::shared_ptr<const CollisionMesh> mesh_of(const Recipe& recipe, const Vec3& scale, StandIn stand_in,
                                             geometry::GeometryStore& geometry, CollisionMeshCache& cache) {
    auto& made = cache.meshes;
    const Digest key = hash_of(geometry.key(recipe), scale, stand_in);
    if (auto mesh = made[key].lock()) return mesh;
    std::erase_if(made, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<const CollisionMesh> mesh = make_mesh(*geometry.build(recipe), scale, stand_in);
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

MassProperties local_mass(const CollisionShape& shape) {
    const double r = shape.size.x;
    const double h = shape.size.y;
    const double ball = 4 * pi / 3 * r * r * r;
    switch (shape.kind) {
        case CollisionShape::Kind::box: {
            const double mass = shape.size.x * shape.size.y * shape.size.z;
            const Vec3 squares = shape.size * shape.size;
            return {mass, Vec3(0), diagonal(mass / 12 * (squares.x + squares.y + squares.z - squares))};
        }
        case CollisionShape::Kind::sphere: return {ball, Vec3(0), Mat3(0.4 * ball * r * r)};
        case CollisionShape::Kind::capsule: {
            const double tube = pi * r * r * h;
            const double transverse =
                tube * (r * r / 4 + h * h / 12) + ball * (0.4 * r * r + 0.375 * r * h + h * h / 4);
            return {tube + ball, Vec3(0),
                    diagonal({transverse, (tube / 2 + 0.4 * ball) * r * r, transverse})};
        }
        case CollisionShape::Kind::cylinder: {
            const double hole = shape.size.z * shape.size.z;
            const double mass = pi * (r * r - hole) * h;
            const double transverse = mass * ((r * r + hole) / 4 + h * h / 12);
            return {mass, Vec3(0), diagonal({transverse, mass * (r * r + hole) / 2, transverse})};
        }
        case CollisionShape::Kind::plane: return {};
        default: return shape.mesh->of_unit_density;
    }
}

}  // namespace

std::pair<Pose, Vec3> pose_and_scale(const Mat4& transform) {
    const Mat3 linear(transform);
    Vec3 scale(glm::length(linear[0]), glm::length(linear[1]), glm::length(linear[2]));
    if (!std::isnormal(scale.x * scale.y * scale.z)) throw Error("its scale is 0");
    if (glm::determinant(linear) < 0) scale.x = -scale.x;
    const Quat rotation = glm::normalize(glm::quat_cast(linear * diagonal(1.0 / scale)));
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
    return {chosen == StandIn::hull ? CollisionShape::Kind::hull : CollisionShape::Kind::mesh,
            Vec3(0),
            {pose * mesh->centroid, pose.rotation},
            mesh};
}

MassProperties mass_of(const std::vector<CollisionShape>& shapes) {
    MassProperties sum;
    for (const CollisionShape& shape : shapes) {
        const MassProperties part = local_mass(shape);
        const Vec3 centre = shape.pose * part.centre;
        const Mat3 rotation_matrix = glm::mat3_cast(shape.pose.rotation);
        sum.mass += part.mass;
        sum.centre += part.mass * centre;
        sum.inertia += rotation_matrix * part.inertia * glm::transpose(rotation_matrix) +
                       inertia_of_point(part.mass, centre);
    }
    if (sum.mass == 0) return {};
    sum.centre /= sum.mass;
    sum.inertia -= inertia_of_point(sum.mass, sum.centre);
    return sum;
}

}  // namespace oscar::liaisons
