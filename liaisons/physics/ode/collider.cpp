#include "liaisons/physics/ode/collider.hpp"

#include "liaisons/physics/ode/ode.hpp"
#include "liaisons/physics/ode/rigid_body.hpp"

namespace oscar::liaisons {
namespace {

struct ConvexData {
    std::vector<dReal> planes;
    std::vector<unsigned> polygons;
};

std::shared_ptr<ConvexData> convex_data(const CollisionMesh& mesh) {
    auto data = std::make_shared<ConvexData>();
    for (const auto& [a, b, c] : mesh.triangles) {
        const Vec3 area = face_vector(mesh, {a, b, c});
        if (glm::length(area) < 1e-12 * mesh.bounding_radius * mesh.bounding_radius) continue;
        const Vec3 normal = glm::normalize(area);
        data->planes.insert(data->planes.end(),
                            {normal.x, normal.y, normal.z, glm::dot(normal, mesh.points[a])});
        data->polygons.insert(data->polygons.end(), {3, a, b, c});
    }
    return data;
}

dGeomID make_hull(dSpaceID space, const CollisionMesh& mesh) {
    if (!mesh.ode_data) mesh.ode_data = convex_data(mesh);
    const auto* data = static_cast<const ConvexData*>(mesh.ode_data.get());
    return dCreateConvex(space, data->planes.data(), data->planes.size() / 4, &mesh.points[0].x,
                         mesh.points.size(), data->polygons.data());
}

dGeomID make_trimesh(dSpaceID space, const CollisionMesh& mesh) {
    if (!mesh.ode_data) {
        dTriMeshDataID data = dGeomTriMeshDataCreate();
        mesh.ode_data = std::shared_ptr<dxTriMeshData>(data, dGeomTriMeshDataDestroy);
        dGeomTriMeshDataBuildDouble(data, mesh.points.data(), sizeof(Vec3),
                                    static_cast<int>(mesh.points.size()), mesh.triangles.data(),
                                    static_cast<int>(3 * mesh.triangles.size()), sizeof(Triangle));
        // Without this, meeting a convex hull aborts.
        dGeomTriMeshDataPreprocess2(data, 1U << dTRIDATAPREPROCESS_BUILD_FACE_ANGLES, nullptr);
    }
    return dCreateTriMesh(space, static_cast<dTriMeshDataID>(mesh.ode_data.get()), nullptr, nullptr, nullptr);
}

dGeomID make_geom(dSpaceID space, const CollisionShape& shape) {
    switch (shape.kind) {
        case CollisionShape::Kind::box: return dCreateBox(space, shape.size.x, shape.size.y, shape.size.z);
        case CollisionShape::Kind::sphere: return dCreateSphere(space, shape.size.x);
        case CollisionShape::Kind::capsule: return dCreateCapsule(space, shape.size.x, shape.size.y);
        case CollisionShape::Kind::cylinder: return dCreateCylinder(space, shape.size.x, shape.size.y);
        case CollisionShape::Kind::plane: return dCreatePlane(space, 0, 1, 0, 0);
        case CollisionShape::Kind::hull: return make_hull(space, *shape.mesh);
        default: return make_trimesh(space, *shape.mesh);
    }
}

}  // namespace

Collider::Collider(RigidBody& owner, CollisionShape own_shape, dxSpace* space)
    : body(&owner), shape(std::move(own_shape)) {
    const bool needs_box = shape.mesh && shape.mesh->round;
    geom = make_geom(needs_box ? nullptr : space, shape);
    dGeomSetData(geom, this);
    if (shape.kind == CollisionShape::Kind::plane) return;
    // ODE's round shapes lie along z.
    const bool is_long =
        shape.kind == CollisionShape::Kind::capsule || shape.kind == CollisionShape::Kind::cylinder;
    attach(geom, is_long ? shape.pose * Pose{.rotation = rotation_about({1, 0, 0}, -90)} : shape.pose);
    if (!needs_box) return;
    const Vec3 size = 1.01 * (shape.mesh->bounds.high - shape.mesh->bounds.low);
    box_ = dCreateBox(space, size.x, size.y, size.z);
    dGeomSetData(box_, this);
    attach(box_, shape.pose * Pose{shape.mesh->bounds.centre()});
}

Collider::~Collider() {
    if (box_ != nullptr) dGeomDestroy(box_);
    dGeomDestroy(geom);
}

void Collider::attach(dxGeom* part, const Pose& placement) const {
    dGeomSetBody(part, body->ode());
    const Vec3 offset = placement.position - body->definition.mass.centre;
    if (Pose{offset, placement.rotation} == Pose()) return;
    with_xyz(dGeomSetOffsetPosition, part, offset);
    dGeomSetOffsetQuaternion(part, to_ode(placement.rotation).data());
}

Pose Collider::pose() const {
    return body->pose() * shape.pose;
}

Bounds Collider::bounds() const {
    std::array<dReal, 6> box{};
    dGeomGetAABB(box_ != nullptr ? box_ : geom, box.data());
    return {{box[0], box[2], box[4]}, {box[1], box[3], box[5]}};
}

const std::vector<std::unique_ptr<Collider>>& Collider::pieces() const {
    if (!pieces_.empty()) return pieces_;
    for (const std::shared_ptr<const CollisionMesh>& piece : shape.mesh->pieces()) {
        pieces_.push_back(std::make_unique<Collider>(
            *body, CollisionShape{shape.kind, Vec3(0), shape.pose * Pose{piece->centroid}, piece}, nullptr));
    }
    return pieces_;
}

const Collider& Collider::surface() const {
    if (surface_) return *surface_;
    const auto mesh = std::make_shared<CollisionMesh>();
    static_cast<geometry::Polyhedron&>(*mesh) = shape.mesh->wrapped;
    surface_ = std::make_unique<Collider>(
        *body, CollisionShape{CollisionShape::Kind::mesh, Vec3(0), shape.pose, mesh}, nullptr);
    return *surface_;
}

}  // namespace oscar::liaisons
