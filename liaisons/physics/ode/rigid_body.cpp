#include "liaisons/physics/ode/rigid_body.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"

namespace oscar::liaisons {

RigidBody::RigidBody(dxWorld* world, dxSpace* space, std::uint64_t own_id, BodyDefinition own_definition,
                     const Pose& pose)
    : id(own_id),
      definition(std::move(own_definition)),
      inertia(definition.mass.inertia),
      ode_(dBodyCreate(world)) {
    if (definition.is_dynamic) {
        set_solver_mass();
    } else {
        dBodySetKinematic(ode_);
        dBodySetGravityMode(ode_, 0);
        dBodyDisable(ode_);
    }
    dBodySetGyroscopicMode(ode_, 0);  // see prepare_step
    dBodySetFiniteRotationMode(ode_, 1);
    for (const CollisionShape& shape : definition.shapes) {
        colliders_.push_back(std::make_unique<Collider>(*this, shape, space));
        thickness = std::min(thickness, shape.thickness());
        bounding_radius =
            std::max(bounding_radius,
                     glm::distance(shape.pose.position, definition.mass.centre) + shape.bounding_radius());
    }
    teleport(pose);
}

RigidBody::~RigidBody() {
    colliders_.clear();
    dBodyDestroy(ode_);
}

void RigidBody::set_solver_mass() {
    const Mat3 tensor = definition.mass.inertia * mass_factor_ + Mat3(added_inertia_);
    dMass mass;
    dMassSetParameters(&mass, definition.mass.mass * mass_factor_, 0, 0, 0, tensor[0][0], tensor[1][1],
                       tensor[2][2], tensor[0][1], tensor[0][2], tensor[1][2]);
    dBodySetMass(ode_, &mass);
    inverse_solver_inertia_ = glm::inverse(tensor);
}

void RigidBody::set_ballast(double mass_factor, double added_inertia) {
    if (mass_factor == mass_factor_ && added_inertia == added_inertia_) return;
    mass_factor_ = mass_factor;
    added_inertia_ = added_inertia;
    set_solver_mass();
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

BodyState RigidBody::state() const {
    return {centre(), rotation_from_ode(dBodyGetQuaternion(ode_)), motion()};
}

Pose RigidBody::pose_in(const BodyState& state) const {
    return {state.centre - state.rotation * definition.mass.centre, state.rotation};
}

BodyState RigidBody::state_at(double time) const {
    if (path_) return path_->state_at(time);
    const auto next = std::ranges::upper_bound(samples_, time, {}, &Sample::time);
    if (next == samples_.end()) return state();
    if (next == samples_.begin()) return next->state;
    const Sample& last = *std::prev(next);
    const double seconds = next->time - last.time;
    return Leg{last.state, next->state, seconds, next->course}.at((time - last.time) / seconds, inertia);
}

Bounds RigidBody::bounds() const {
    Bounds all;
    for (const auto& collider : colliders_) {
        if (collider->shape.kind != CollisionShape::Kind::plane) all.add(collider->bounds());
    }
    return all;
}

const Collider* RigidBody::as_sphere() const {
    const bool is_sphere = colliders_.size() == 1 &&
                           colliders_[0]->shape.kind == CollisionShape::Kind::sphere &&
                           colliders_[0]->shape.pose.position == definition.mass.centre;
    return is_sphere ? colliders_[0].get() : nullptr;
}

bool RigidBody::is_sane() const {
    const Motion now = motion();
    return glm::length(now.velocity) < 1e8 && glm::length(now.angular_velocity) < 1e7 &&
           glm::length(centre()) < 1e12;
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

void RigidBody::set_state(const BodyState& state) {
    with_xyz(dBodySetPosition, ode_, state.centre);
    dBodySetQuaternion(ode_, to_ode(state.rotation).data());
    set_velocities(state.motion);
    update_planes();
}

void RigidBody::update_planes() {
    for (const auto& collider : colliders_) {
        if (collider->shape.kind != CollisionShape::Kind::plane) continue;
        const Pose plane = collider->pose();
        const Vec3 normal = plane.rotation * Vec3(0, 1, 0);
        dGeomPlaneSetParams(collider->geom, normal.x, normal.y, normal.z, glm::dot(normal, plane.position));
    }
}

void RigidBody::teleport(const Pose& pose) {
    set_pose(goal_ = pose);
    if (std::exchange(path_, std::nullopt)) set_motion({});
    samples_.clear();
    leg_ = {};
    was_changed = true;
}

void RigidBody::shift(const Vec3& offset) {
    with_xyz(dBodySetPosition, ode_, centre() + offset);
}

void RigidBody::set_velocities(const Motion& motion) {
    with_xyz(dBodySetLinearVel, ode_, motion.velocity);
    with_xyz(dBodySetAngularVel, ode_, motion.angular_velocity);
}

void RigidBody::set_motion(const Motion& motion) {
    set_velocities(motion);
    for (Sample& sample : samples_) {
        sample.state.motion = motion;
        sample.course = Course::straight;
    }
    was_changed = true;
    wake();
}

void RigidBody::add_impulse(const Load& impulse) {
    set_motion({motion().velocity + impulse.force / definition.mass.mass,
                motion().angular_velocity + inertia.spin(pose().rotation, impulse.torque)});
}

void RigidBody::add_load(const Load& load) const {
    if (!definition.is_dynamic) return;
    with_xyz(dBodyAddForce, ode_, load.force);
    with_xyz(dBodyAddTorque, ode_, load.torque);
}

Motion RigidBody::response_to(const Load& impulse) const {
    if (!definition.is_dynamic) return {};
    const Quat rotation = rotation_from_ode(dBodyGetQuaternion(ode_));
    return {impulse.force / (definition.mass.mass * mass_factor_),
            rotation * (inverse_solver_inertia_ * (impulse.torque * rotation))};
}

Motion RigidBody::unhindered_motion(double step, const Vec3& gravity) const {
    if (!definition.is_dynamic) return motion();
    const Motion gain =
        response_to(Load{from_ode(dBodyGetForce(ode_)), from_ode(dBodyGetTorque(ode_))} * step);
    return {motion().velocity + gain.velocity + step * gravity,
            motion().angular_velocity + gain.angular_velocity};
}

void RigidBody::move_through(std::span<const Pose> poses, double from_time, double to_time) {
    const bool stays = poses.size() == 1 && poses[0] == goal_;
    if (stays && !path_) return;
    if (stays || to_time <= from_time) return teleport(poses.back());
    path_.emplace(goal_, poses, definition.mass.centre, Range{from_time, to_time});
    goal_ = poses.back();
    set_motion(path_->state_at(from_time).motion);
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

double RigidBody::max_step() const {
    constexpr double max_radians = 0.5;
    return inertia.is_isotropic() ? infinity : max_radians / glm::length(motion().angular_velocity);
}

void RigidBody::follow_path(double time, double step) {
    const Vec3 before = centre();
    if (path_) set_state(path_->state_for_step(time, step));
    leap = centre() - before;
}

void RigidBody::prepare_step(double step) {
    is_pressed = was_shifted = false;
    leg_.from = state();
    if (!definition.is_dynamic) return;
    // A pendulum would fall asleep at the end of its swing.
    const bool may_sleep = settings.may_sleep && joints == 0 && settings.load == Load();
    if (may_sleep != (dBodyGetAutoDisableFlag(ode_) != 0)) allow_sleep(may_sleep);
    if (settings.load != Load()) add_load(settings.load);
    Motion slowed = leg_.from.motion;
    if (settings.damping > 0) slowed.velocity *= std::exp(-settings.damping * step);
    if (settings.angular_damping > 0) slowed.angular_velocity *= std::exp(-settings.angular_damping * step);
    // ODE's gyroscopic term loses energy: a wobble dies away, and a gyroscope sinks. So ODE is given the mean
    // spin over the step, and afterwards the spin follows from the momentum.
    if (!inertia.is_isotropic() && !is_asleep()) {
        const Vec3 mean = inertia.mean_spin(leg_.from.rotation, slowed.angular_velocity, step);
        gyroscopic_spins_ = {std::exchange(slowed.angular_velocity, mean), mean};
    }
    set_velocities(slowed);
}

void RigidBody::note_acceleration(const Vec3& gravity) {
    if (!definition.is_dynamic) return;
    free_acceleration = gravity + from_ode(dBodyGetForce(ode_)) / definition.mass.mass;
    if (mass_factor_ != 1) add_load({(1 - mass_factor_) * definition.mass.mass * gravity});
}

void RigidBody::finish_step(double step) {
    if (const auto spins = std::exchange(gyroscopic_spins_, std::nullopt); spins && !is_asleep()) {
        const Vec3 momentum =
            inertia.momentum(leg_.from.rotation, spins->first + (motion().angular_velocity - spins->second));
        with_xyz(dBodySetAngularVel, ode_,
                 inertia.spin(rotation_from_ode(dBodyGetQuaternion(ode_)), momentum));
    }
    // ODE keeps the loads of a body that it has not moved.
    if (is_asleep()) {
        dBodySetForce(ode_, 0, 0, 0);
        dBodySetTorque(ode_, 0, 0, 0);
    }
    // A body that gains speed step after step is starting to move, not jittering, however slow it still is.
    constexpr int min_steps_gaining_speed = 20;
    const double speed = glm::length(motion().velocity);
    steps_gaining_speed_ =
        speed > std::exchange(last_speed_, speed) && speed > 1e-9 ? steps_gaining_speed_ + 1 : 0;
    if (steps_gaining_speed_ > min_steps_gaining_speed) wake();
    // ODE moves a body at the speed that it has at the end of the step. Taking back half of what it gained
    // makes free flight exact.
    const bool is_free = definition.is_dynamic && !is_pressed && joints == 0 && is_moving();
    if (is_free) shift(-step * step / 2 * free_acceleration);
    leg_ = {leg_.from, state(), step, is_free ? Course::parabola : Course::straight};
}

void RigidBody::end_step_at(const BodyState& state) {
    set_state(leg_.to = state);
    leg_.course = Course::curve;
}

void RigidBody::go_back_to(double fraction) {
    if (is_moving()) set_state(leg_.at(fraction, inertia));
}

void RigidBody::record(double time) {
    if (definition.is_dynamic && (samples_.empty() || is_moving()))
        samples_.push_back({time, state(), leg_.course});
}

}  // namespace oscar::liaisons
