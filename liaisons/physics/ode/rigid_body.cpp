#include "liaisons/physics/ode/rigid_body.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"

namespace oscar::liaisons {
namespace {

struct ConvexData {
    std::vector<dReal> planes;
    std::vector<unsigned> polygons;
};

dGeomID make_hull(dSpaceID space, const CollisionMesh& mesh, std::shared_ptr<void>& owned) {
    const auto data = std::make_shared<ConvexData>();
    owned = data;
    for (const auto& [a, b, c] : mesh.triangles) {
        const Vec3 area = glm::cross(mesh.points[b] - mesh.points[a], mesh.points[c] - mesh.points[a]);
        if (glm::length(area) < 1e-12 * mesh.bounding_radius * mesh.bounding_radius) continue;
        const Vec3 normal = glm::normalize(area);
        data->planes.insert(data->planes.end(),
                            {normal.x, normal.y, normal.z, glm::dot(normal, mesh.points[a])});
        data->polygons.insert(data->polygons.end(), {3, a, b, c});
    }
    return dCreateConvex(space, data->planes.data(), data->planes.size() / 4, &mesh.points[0].x,
                         mesh.points.size(), data->polygons.data());
}

dGeomID make_mesh(dSpaceID space, const CollisionMesh& mesh, std::shared_ptr<void>& owned) {
    dTriMeshDataID data = dGeomTriMeshDataCreate();
    owned = std::shared_ptr<dxTriMeshData>(data, dGeomTriMeshDataDestroy);
    dGeomTriMeshDataBuildDouble(data, mesh.points.data(), sizeof(Vec3), static_cast<int>(mesh.points.size()),
                                mesh.triangles.data(), static_cast<int>(3 * mesh.triangles.size()),
                                sizeof(Triangle));
    // Without this, meeting a convex hull aborts.
    dGeomTriMeshDataPreprocess2(data, 1U << dTRIDATAPREPROCESS_BUILD_FACE_ANGLES, nullptr);
    return dCreateTriMesh(space, data, nullptr, nullptr, nullptr);
}

dGeomID make_geom(dSpaceID space, const CollisionShape& shape, std::shared_ptr<void>& owned) {
    switch (shape.kind) {
        case CollisionShape::Kind::box: return dCreateBox(space, shape.size.x, shape.size.y, shape.size.z);
        case CollisionShape::Kind::sphere: return dCreateSphere(space, shape.size.x);
        case CollisionShape::Kind::capsule: return dCreateCapsule(space, shape.size.x, shape.size.y);
        case CollisionShape::Kind::cylinder: return dCreateCylinder(space, shape.size.x, shape.size.y);
        case CollisionShape::Kind::plane: return dCreatePlane(space, 0, 1, 0, 0);
        case CollisionShape::Kind::hull: return make_hull(space, *shape.mesh, owned);
        default: return make_mesh(space, *shape.mesh, owned);
    }
}

/// The rotation from one orientation to another, as an axis whose length is the angle in radians.
Vec3 rotation_vector_between(const Quat& from, const Quat& to) {
    Quat relative = to * glm::conjugate(from);
    if (relative.w < 0) relative = -relative;
    const Vec3 half_sine(relative.x, relative.y, relative.z);
    const double length = glm::length(half_sine);
    return length > 0 ? half_sine * (2 * std::atan2(length, relative.w) / length) : Vec3(0);
}

Quat rotated(const Quat& rotation, const Vec3& rotation_vector) {
    const double radians = glm::length(rotation_vector);
    return radians > 0 ? glm::normalize(glm::angleAxis(radians, rotation_vector / radians) * rotation)
                       : rotation;
}

}  // namespace

RigidBody::RigidBody(dxWorld* world, dxSpace* space, std::uint64_t own_id, BodyDefinition own_definition,
                     const Pose& pose)
    : id(own_id), definition(std::move(own_definition)), ode_(dBodyCreate(world)) {
    if (definition.is_dynamic) {
        const Mat3& inertia = definition.mass.inertia;
        dMass mass;
        dMassSetParameters(&mass, definition.mass.mass, 0, 0, 0, inertia[0][0], inertia[1][1], inertia[2][2],
                           inertia[0][1], inertia[0][2], inertia[1][2]);
        dBodySetMass(ode_, &mass);
        const Mat3 uneven = inertia - Mat3(inertia[0][0]);
        is_anisotropic_ =
            glm::length(uneven[0]) + glm::length(uneven[1]) + glm::length(uneven[2]) > 1e-9 * inertia[0][0];
    } else {
        dBodySetKinematic(ode_);
        dBodySetGravityMode(ode_, 0);

        dBodyDisable(ode_);
    }
    dBodySetGyroscopicMode(ode_, 0);  // see begin_gyroscopic_step
    dBodySetFiniteRotationMode(ode_, 1);
    for (const CollisionShape& shape : definition.shapes) {
        Collider& collider = *colliders_.emplace_back(std::make_unique<Collider>(Collider{this, &shape}));
        collider.geom = make_geom(space, shape, collider.data);
        dGeomSetData(collider.geom, &collider);
        const Vec3 offset = shape.pose.position - definition.mass.centre;
        thickness = std::min(thickness, shape.thickness());
        bounding_radius = std::max(bounding_radius, glm::length(offset) + shape.bounding_radius());
        if (shape.kind == CollisionShape::Kind::plane) continue;
        dGeomSetBody(collider.geom, ode_);
        // ODE's round shapes lie along z.
        const bool is_long =
            shape.kind == CollisionShape::Kind::capsule || shape.kind == CollisionShape::Kind::cylinder;
        const Quat rotation =
            is_long ? shape.pose.rotation * rotation_about({1, 0, 0}, -90) : shape.pose.rotation;
        if (offset == Vec3(0) && rotation == Quat(1, 0, 0, 0)) continue;
        with_xyz(dGeomSetOffsetPosition, collider.geom, offset);
        dGeomSetOffsetQuaternion(collider.geom, to_ode(rotation).data());
    }
    teleport(pose);
}

RigidBody::~RigidBody() {
    for (const auto& collider : colliders_) dGeomDestroy(collider->geom);
    dBodyDestroy(ode_);
}

Vec3 RigidBody::centre() const {
    return from_ode(dBodyGetPosition(ode_));
}

Pose RigidBody::pose() const {
    const Quat rotation = rotation_from_ode(dBodyGetQuaternion(ode_));
    return {centre() - rotation * definition.mass.centre, rotation};
}

Motion RigidBody::motion() const {
    return {from_ode(dBodyGetLinearVel(ode_)), from_ode(dBodyGetAngularVel(ode_))};
}

Vec3 RigidBody::velocity_at(const Vec3& point) const {
    const Motion now = motion();
    return now.velocity + glm::cross(now.angular_velocity, point - centre());
}

Pose RigidBody::pose_at(double fraction) const {
    if (fraction >= 1) return pose();
    const Quat rotation =
        rotated(rotation_before_, fraction * rotation_vector_between(rotation_before_, pose().rotation));
    return {centre_before_ + (centre() - centre_before_) * fraction - rotation * definition.mass.centre,
            rotation};
}

Motion RigidBody::motion_at(double fraction) const {
    const Motion now = motion();
    if (fraction >= 1) return now;
    return {glm::mix(motion_before_.velocity, now.velocity, fraction),
            glm::mix(motion_before_.angular_velocity, now.angular_velocity, fraction)};
}

Bounds RigidBody::bounds() const {
    Bounds all;
    for (const auto& collider : colliders_) {
        if (collider->shape->kind == CollisionShape::Kind::plane) continue;
        std::array<dReal, 6> box{};
        dGeomGetAABB(collider->geom, box.data());
        all.add(Bounds{{box[0], box[2], box[4]}, {box[1], box[3], box[5]}});
    }
    return all;
}

bool RigidBody::is_asleep() const {
    return definition.is_dynamic && dBodyIsEnabled(ode_) == 0;
}

bool RigidBody::is_moving() const {
    return definition.is_dynamic ? dBodyIsEnabled(ode_) != 0 : path_.has_value();
}

bool RigidBody::ignores(const RigidBody& other) const {
    const std::vector<std::string>& groups = settings.ignored_groups;
    return std::find(groups.begin(), groups.end(), other.settings.group) != groups.end();
}

void RigidBody::set_pose(const Pose& pose) {
    with_xyz(dBodySetPosition, ode_, pose * definition.mass.centre);
    dBodySetQuaternion(ode_, to_ode(pose.rotation).data());
    update_planes();
}

void RigidBody::update_planes() {
    for (const auto& collider : colliders_) {
        if (collider->shape->kind != CollisionShape::Kind::plane) continue;
        const Vec3 normal = pose().rotation * collider->shape->pose.rotation * Vec3(0, 1, 0);
        dGeomPlaneSetParams(collider->geom, normal.x, normal.y, normal.z,
                            glm::dot(normal, pose() * collider->shape->pose.position));
    }
}

void RigidBody::teleport(const Pose& pose) {
    set_pose(goal_ = pose);
    if (std::exchange(path_, std::nullopt)) set_motion({});
    centre_before_ = centre();
    rotation_before_ = pose.rotation;
}

void RigidBody::shift(const Vec3& offset) {
    with_xyz(dBodySetPosition, ode_, centre() + offset);
}

void RigidBody::set_motion(const Motion& motion) {
    with_xyz(dBodySetLinearVel, ode_, motion.velocity);
    with_xyz(dBodySetAngularVel, ode_, motion.angular_velocity);
    motion_before_ = motion;
    wake();
}

void RigidBody::add_impulse(const Load& impulse) {
    const Mat3 rotation_matrix = glm::mat3_cast(pose().rotation);
    set_motion({motion().velocity + impulse.force / definition.mass.mass,
                motion().angular_velocity + rotation_matrix * (glm::inverse(definition.mass.inertia) *
                                                               (impulse.torque * rotation_matrix))});
}

void RigidBody::move_towards(const Pose& goal, double from_time, double to_time) {
    if (goal == goal_ && !path_) return;
    if (goal == goal_ || to_time <= from_time) return teleport(goal);
    const Vec3 displacement = goal * definition.mass.centre - goal_ * definition.mass.centre;
    const double seconds = to_time - from_time;
    path_ = {goal_,
             from_time,
             {displacement / seconds, rotation_vector_between(goal_.rotation, goal.rotation) / seconds}};
    goal_ = goal;
    set_motion(path_->motion);
}

void RigidBody::wake() {
    if (definition.is_dynamic) dBodyEnable(ode_);
}

void RigidBody::allow_sleep(bool may_sleep) {
    constexpr double sleep_threshold = 0.02;  // of its size, or of a radian, in a second
    constexpr int steps_averaged = 60;        // since a stack trembles on the spot
    dBodySetAutoDisableFlag(ode_, may_sleep ? 1 : 0);
    dBodySetAutoDisableLinearThreshold(ode_, sleep_threshold * std::min(bounding_radius, 0.5));
    dBodySetAutoDisableAngularThreshold(ode_, sleep_threshold);
    dBodySetAutoDisableAverageSamplesCount(ode_, steps_averaged);
    dBodySetAutoDisableTime(ode_, 0.25);
    wake();
}

void RigidBody::save_previous_state() {
    centre_before_ = centre();
    rotation_before_ = rotation_from_ode(dBodyGetQuaternion(ode_));
    motion_before_ = motion();
}

double RigidBody::max_step() const {
    constexpr double max_radians = 0.5;
    return is_anisotropic_ ? max_radians / glm::length(motion().angular_velocity) : infinity;
}

void RigidBody::follow_path(double time) {
    if (!path_) return;
    const double since = time - path_->from_time;
    const Quat rotation = rotated(path_->from.rotation, since * path_->motion.angular_velocity);
    set_pose({path_->from * definition.mass.centre + since * path_->motion.velocity -
                  rotation * definition.mass.centre,
              rotation});
}

/// ODE's gyroscopic term loses energy: a wobble dies away, and a gyroscope sinks. So ODE is given the mean
/// spin of Euler's equations over the step, by the midpoint rule, and afterwards the spin follows from the
/// momentum.
void RigidBody::begin_gyroscopic_step(double step) {
    constexpr int refinements = 8;
    const Mat3 rotation_matrix = glm::mat3_cast(pose().rotation);
    const Mat3 inertia = rotation_matrix * definition.mass.inertia * glm::transpose(rotation_matrix);
    const Mat3 inverse =
        rotation_matrix * glm::inverse(definition.mass.inertia) * glm::transpose(rotation_matrix);
    const Vec3 spin = motion().angular_velocity;
    if (spin == Vec3(0) || step * glm::length(spin) > 1) return;
    Vec3 mean = spin;
    for (int i = 0; i < refinements; ++i) {
        const double rate = glm::length(mean);
        mean = spin + std::tan(step * rate / 2) / rate * (inverse * glm::cross(inertia * mean, mean));
    }
    if (!(glm::distance(mean, spin) < glm::length(spin))) return;  // no real body has such an inertia
    gyroscopic_step_ = {inertia, inertia * spin, mean};
    with_xyz(dBodySetAngularVel, ode_, mean);
}

void RigidBody::prepare_step(double time, double step) {
    has_contact = was_shifted = false;
    follow_path(time);
    if (!definition.is_dynamic) return;
    // A pendulum would fall asleep at the end of its swing.
    const bool may_sleep = settings.may_sleep && joints == 0 && settings.load == Load();
    if (may_sleep != (dBodyGetAutoDisableFlag(ode_) != 0)) allow_sleep(may_sleep);
    if (settings.load != Load()) {
        with_xyz(dBodyAddForce, ode_, settings.load.force);
        with_xyz(dBodyAddTorque, ode_, settings.load.torque);
    }
    if (settings.damping > 0)
        with_xyz(dBodySetLinearVel, ode_, motion().velocity * std::exp(-settings.damping * step));
    if (settings.angular_damping > 0)
        with_xyz(dBodySetAngularVel, ode_,
                 motion().angular_velocity * std::exp(-settings.angular_damping * step));
    if (is_anisotropic_) begin_gyroscopic_step(step);
}

void RigidBody::finish_step(double step, const Vec3& gravity) {
    if (const auto gyroscopic = std::exchange(gyroscopic_step_, std::nullopt); gyroscopic && !is_asleep()) {
        const Mat3 rotation_matrix = glm::mat3_cast(pose().rotation);
        const Vec3 momentum =
            gyroscopic->momentum +
            gyroscopic->inertia * (motion().angular_velocity - gyroscopic->mean_angular_velocity);
        with_xyz(dBodySetAngularVel, ode_,
                 rotation_matrix * (glm::inverse(definition.mass.inertia) * (momentum * rotation_matrix)));
    }
    // A body that gains speed step after step is starting to move, not jittering, however slow it still is.
    constexpr int min_steps_gaining_speed = 20;
    const double speed = glm::length(motion().velocity);
    steps_gaining_speed_ =
        speed > std::exchange(last_speed_, speed) && speed > 1e-9 ? steps_gaining_speed_ + 1 : 0;
    if (steps_gaining_speed_ > min_steps_gaining_speed) wake();
    // ODE moves a body at the speed that it has at the end of the step. Taking back half of what it gained
    // makes free flight exact.
    if (definition.is_dynamic && !has_contact && joints == 0 && is_moving())
        shift(-step * step / 2 * (gravity + settings.load.force / definition.mass.mass));
}

}  // namespace oscar::liaisons
