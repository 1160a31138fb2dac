#include "liaisons/physics/ode/rigid_body.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"

namespace oscar {
namespace {

struct ConvexData {
    std::vector<dReal> planes;
    std::vector<unsigned> polygons;
};

dGeomID make_hull(dSpaceID space, const FormMesh& mesh, std::shared_ptr<void>& owned) {
    const auto data = std::make_shared<ConvexData>();
    owned = data;
    for (const auto& [a, b, c] : mesh.triangles) {
        const Vec3 area = glm::cross(mesh.points[b] - mesh.points[a], mesh.points[c] - mesh.points[a]);
        if (glm::length(area) < 1e-12 * mesh.reach * mesh.reach) continue;
        const Vec3 normal = glm::normalize(area);
        data->planes.insert(data->planes.end(),
                            {normal.x, normal.y, normal.z, glm::dot(normal, mesh.points[a])});
        data->polygons.insert(data->polygons.end(), {3, a, b, c});
    }
    return dCreateConvex(space, data->planes.data(), data->planes.size() / 4, &mesh.points[0].x,
                         mesh.points.size(), data->polygons.data());
}

dGeomID make_mesh(dSpaceID space, const FormMesh& mesh, std::shared_ptr<void>& owned) {
    dTriMeshDataID data = dGeomTriMeshDataCreate();
    owned = std::shared_ptr<dxTriMeshData>(data, dGeomTriMeshDataDestroy);
    dGeomTriMeshDataBuildDouble(data, mesh.points.data(), sizeof(Vec3), static_cast<int>(mesh.points.size()),
                                mesh.triangles.data(), static_cast<int>(3 * mesh.triangles.size()),
                                sizeof(Triangle));
    // Without this, meeting a convex hull aborts.
    dGeomTriMeshDataPreprocess2(data, 1U << dTRIDATAPREPROCESS_BUILD_FACE_ANGLES, nullptr);
    return dCreateTriMesh(space, data, nullptr, nullptr, nullptr);
}

dGeomID make_geom(dSpaceID space, const Form& form, std::shared_ptr<void>& owned) {
    switch (form.kind) {
        case Form::Kind::box: return dCreateBox(space, form.size.x, form.size.y, form.size.z);
        case Form::Kind::sphere: return dCreateSphere(space, form.size.x);
        case Form::Kind::capsule: return dCreateCapsule(space, form.size.x, form.size.y);
        case Form::Kind::cylinder: return dCreateCylinder(space, form.size.x, form.size.y);
        case Form::Kind::plane: return dCreatePlane(space, 0, 1, 0, 0);
        case Form::Kind::hull: return make_hull(space, *form.mesh, owned);
        default: return make_mesh(space, *form.mesh, owned);
    }
}

/// The rotation from one orientation to another, as an axis whose length is the angle in radians.
Vec3 turn_between(const Quat& from, const Quat& to) {
    Quat turn = to * glm::conjugate(from);
    if (turn.w < 0) turn = -turn;
    const Vec3 half_sine(turn.x, turn.y, turn.z);
    const double length = glm::length(half_sine);
    return length > 0 ? half_sine * (2 * std::atan2(length, turn.w) / length) : Vec3(0);
}

Quat turned(const Quat& rotation, const Vec3& turn) {
    const double radians = glm::length(turn);
    return radians > 0 ? glm::normalize(glm::angleAxis(radians, turn / radians) * rotation) : rotation;
}

}  // namespace

RigidBody::RigidBody(dxWorld* world, dxSpace* space, std::uint64_t own_id, Build own_build, const Pose& pose)
    : id(own_id), build(std::move(own_build)), ode_(dBodyCreate(world)) {
    if (build.is_dynamic) {
        const Mat3& inertia = build.mass.inertia;
        dMass mass;
        dMassSetParameters(&mass, build.mass.mass, 0, 0, 0, inertia[0][0], inertia[1][1], inertia[2][2],
                           inertia[0][1], inertia[0][2], inertia[1][2]);
        dBodySetMass(ode_, &mass);
        const Mat3 uneven = inertia - Mat3(inertia[0][0]);
        is_lopsided_ =
            glm::length(uneven[0]) + glm::length(uneven[1]) + glm::length(uneven[2]) > 1e-9 * inertia[0][0];
    } else {
        dBodySetKinematic(ode_);
        dBodySetGravityMode(ode_, 0);

        dBodyDisable(ode_);
    }
    dBodySetGyroscopicMode(ode_, 0);  // see begin_gyroscopic_step
    dBodySetFiniteRotationMode(ode_, 1);
    for (const Form& form : build.forms) {
        Collider& collider = *colliders_.emplace_back(std::make_unique<Collider>(Collider{this, &form}));
        collider.geom = make_geom(space, form, collider.data);
        dGeomSetData(collider.geom, &collider);
        const Vec3 offset = form.pose.position - build.mass.centre;
        thickness = std::min(thickness, form.thickness());
        reach = std::max(reach, glm::length(offset) + form.reach());
        if (form.kind == Form::Kind::plane) continue;
        dGeomSetBody(collider.geom, ode_);
        // ODE's round shapes lie along z.
        const bool is_long = form.kind == Form::Kind::capsule || form.kind == Form::Kind::cylinder;
        const Quat rotation =
            is_long ? form.pose.rotation * rotation_about({1, 0, 0}, -90) : form.pose.rotation;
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
    return {centre() - rotation * build.mass.centre, rotation};
}

Motion RigidBody::motion() const {
    return {from_ode(dBodyGetLinearVel(ode_)), from_ode(dBodyGetAngularVel(ode_))};
}

Vec3 RigidBody::velocity_at(const Vec3& point) const {
    const Motion now = motion();
    return now.velocity + glm::cross(now.spin, point - centre());
}

Pose RigidBody::pose_at(double fraction) const {
    if (fraction >= 1) return pose();
    const Quat rotation =
        turned(rotation_before_, fraction * turn_between(rotation_before_, pose().rotation));
    return {centre_before_ + (centre() - centre_before_) * fraction - rotation * build.mass.centre, rotation};
}

Motion RigidBody::motion_at(double fraction) const {
    const Motion now = motion();
    if (fraction >= 1) return now;
    return {glm::mix(motion_before_.velocity, now.velocity, fraction),
            glm::mix(motion_before_.spin, now.spin, fraction)};
}

Bounds RigidBody::bounds() const {
    Bounds all;
    for (const auto& collider : colliders_) {
        if (collider->form->kind == Form::Kind::plane) continue;
        std::array<dReal, 6> box{};
        dGeomGetAABB(collider->geom, box.data());
        all.add(Bounds{{box[0], box[2], box[4]}, {box[1], box[3], box[5]}});
    }
    return all;
}

bool RigidBody::is_asleep() const {
    return build.is_dynamic && dBodyIsEnabled(ode_) == 0;
}

bool RigidBody::is_moving() const {
    return build.is_dynamic ? dBodyIsEnabled(ode_) != 0 : course_.has_value();
}

bool RigidBody::ignores(const RigidBody& other) const {
    const std::vector<std::string>& groups = settings.ignored_groups;
    return std::find(groups.begin(), groups.end(), other.settings.group) != groups.end();
}

void RigidBody::place(const Pose& pose) {
    with_xyz(dBodySetPosition, ode_, pose * build.mass.centre);
    dBodySetQuaternion(ode_, to_ode(pose.rotation).data());
    place_planes();
}

void RigidBody::place_planes() {
    for (const auto& collider : colliders_) {
        if (collider->form->kind != Form::Kind::plane) continue;
        const Vec3 normal = pose().rotation * collider->form->pose.rotation * Vec3(0, 1, 0);
        dGeomPlaneSetParams(collider->geom, normal.x, normal.y, normal.z,
                            glm::dot(normal, pose() * collider->form->pose.position));
    }
}

void RigidBody::teleport(const Pose& pose) {
    place(goal_ = pose);
    if (std::exchange(course_, std::nullopt)) set_motion({});
    centre_before_ = centre();
    rotation_before_ = pose.rotation;
}

void RigidBody::shift(const Vec3& offset) {
    with_xyz(dBodySetPosition, ode_, centre() + offset);
}

void RigidBody::set_motion(const Motion& motion) {
    with_xyz(dBodySetLinearVel, ode_, motion.velocity);
    with_xyz(dBodySetAngularVel, ode_, motion.spin);
    motion_before_ = motion;
    wake();
}

void RigidBody::add_impulse(const Load& impulse) {
    const Mat3 turn = glm::mat3_cast(pose().rotation);
    set_motion({motion().velocity + impulse.force / build.mass.mass,
                motion().spin + turn * (glm::inverse(build.mass.inertia) * (impulse.torque * turn))});
}

void RigidBody::steer(const Pose& goal, double from_time, double to_time) {
    if (goal == goal_ && !course_) return;
    if (goal == goal_ || to_time <= from_time) return teleport(goal);
    const Vec3 way = goal * build.mass.centre - goal_ * build.mass.centre;
    const double seconds = to_time - from_time;
    course_ = {goal_, from_time, {way / seconds, turn_between(goal_.rotation, goal.rotation) / seconds}};
    goal_ = goal;
    set_motion(course_->motion);
}

void RigidBody::wake() {
    if (build.is_dynamic) dBodyEnable(ode_);
}

void RigidBody::allow_sleep(bool may_sleep) {
    constexpr double still_share = 0.02;  // of its size, or of a radian, in a second
    constexpr int steps_averaged = 60;    // since a stack trembles on the spot
    dBodySetAutoDisableFlag(ode_, may_sleep ? 1 : 0);
    dBodySetAutoDisableLinearThreshold(ode_, still_share * std::min(reach, 0.5));
    dBodySetAutoDisableAngularThreshold(ode_, still_share);
    dBodySetAutoDisableAverageSamplesCount(ode_, steps_averaged);
    dBodySetAutoDisableTime(ode_, 0.25);
    wake();
}

void RigidBody::remember_state() {
    centre_before_ = centre();
    rotation_before_ = rotation_from_ode(dBodyGetQuaternion(ode_));
    motion_before_ = motion();
}

double RigidBody::longest_step() const {
    constexpr double most_radians = 0.5;
    return is_lopsided_ ? most_radians / glm::length(motion().spin) : infinity;
}

void RigidBody::follow_course(double time) {
    if (!course_) return;
    const double since = time - course_->from_time;
    const Quat rotation = turned(course_->from.rotation, since * course_->motion.spin);
    place(
        {course_->from * build.mass.centre + since * course_->motion.velocity - rotation * build.mass.centre,
         rotation});
}

/// ODE's gyroscopic term loses energy: a wobble dies away, and a gyroscope sinks. So ODE is given the mean
/// spin of Euler's equations over the step, by the midpoint rule, and afterwards the spin follows from the
/// momentum.
void RigidBody::begin_tumble(double step) {
    constexpr int refinements = 8;
    const Mat3 turn = glm::mat3_cast(pose().rotation);
    const Mat3 inertia = turn * build.mass.inertia * glm::transpose(turn);
    const Mat3 inverse = turn * glm::inverse(build.mass.inertia) * glm::transpose(turn);
    const Vec3 spin = motion().spin;
    if (spin == Vec3(0) || step * glm::length(spin) > 1) return;
    Vec3 mean = spin;
    for (int i = 0; i < refinements; ++i) {
        const double rate = glm::length(mean);
        mean = spin + std::tan(step * rate / 2) / rate * (inverse * glm::cross(inertia * mean, mean));
    }
    if (!(glm::distance(mean, spin) < glm::length(spin))) return;  // no real body has such an inertia
    tumble_ = {inertia, inertia * spin, mean};
    with_xyz(dBodySetAngularVel, ode_, mean);
}

void RigidBody::prepare_step(double time, double step) {
    has_contact = was_shifted = false;
    follow_course(time);
    if (!build.is_dynamic) return;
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
        with_xyz(dBodySetAngularVel, ode_, motion().spin * std::exp(-settings.angular_damping * step));
    if (is_lopsided_) begin_tumble(step);
}

void RigidBody::finish_step(double step, const Vec3& gravity) {
    if (const auto tumble = std::exchange(tumble_, std::nullopt); tumble && !is_asleep()) {
        const Mat3 turn = glm::mat3_cast(pose().rotation);
        const Vec3 momentum = tumble->momentum + tumble->inertia * (motion().spin - tumble->mean_spin);
        with_xyz(dBodySetAngularVel, ode_, turn * (glm::inverse(build.mass.inertia) * (momentum * turn)));
    }
    // A body that gains speed step after step is starting to move, not jittering, however slow it still is.
    constexpr int steps_that_tell = 20;
    const double speed = glm::length(motion().velocity);
    steps_gaining_speed_ =
        speed > std::exchange(last_speed_, speed) && speed > 1e-9 ? steps_gaining_speed_ + 1 : 0;
    if (steps_gaining_speed_ > steps_that_tell) wake();
    // ODE moves a body at the speed that it has at the end of the step. Taking back half of what it gained
    // makes free flight exact.
    if (build.is_dynamic && !has_contact && joints == 0 && is_moving())
        shift(-step * step / 2 * (gravity + settings.load.force / build.mass.mass));
}

}  // namespace oscar
