#include "liaisons/physics/ode/rigid_joint.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"

namespace oscar::liaisons {
namespace {

using Kind = JointDefinition::Kind;
using std::numbers::pi;

void add_load(const RigidBody* body, const Vec3& point, const Load& load) {
    if (body != nullptr)
        body->add_load({load.force, load.torque + glm::cross(point - body->centre(), load.force)});
}

/// An upper bound on the body's acceleration per unit of torque, or of force at `point`.
double inverse_effective_mass(const RigidBody* body, const Vec3& point, const Vec3& axis,
                              bool is_rotational) {
    if (body == nullptr || !body->definition.is_dynamic) return 0;
    const Mat3 inverse = glm::inverse(body->definition.mass.inertia);
    const Vec3 own_axis = glm::conjugate(body->pose().rotation) * axis;
    if (is_rotational) return glm::dot(own_axis, inverse * own_axis);
    const Vec3 arm = point - body->centre();
    return 1 / body->definition.mass.mass +
           glm::dot(arm, arm) * (inverse[0][0] + inverse[1][1] + inverse[2][2]);
}

}  // namespace

struct RigidJoint::Feedback {
    dJointFeedback joint{};
    dJointFeedback motor{};
};

RigidJoint::RigidJoint(dxWorld* world, RigidBody& first_body, RigidBody* second_body,
                       const JointDefinition& own_definition, const Vec3& positions)
    : first(first_body),
      second(second_body),
      definition(own_definition),
      feedback_(std::make_unique<Feedback>()) {
    // ODE takes the bodies' present poses for the joint's zero.
    const std::array<Pose, 2> poses{first.pose(), second != nullptr ? second->pose() : Pose()};
    const auto set_poses = [&](const std::array<Pose, 2>& both) {
        first.set_pose(both[0]);
        if (second != nullptr) second->set_pose(both[1]);
    };
    set_poses(definition.poses);
    attach(world);
    set_poses(poses);
    for (RigidBody* body : {&first, second}) {
        if (body != nullptr) {
            ++body->joints;
            body->wake();
        }
    }
    now_.positions = positions;
    measure();
}

RigidJoint::~RigidJoint() {
    for (dJointID joint : {ode_, motor_}) {
        if (joint != nullptr) dJointDestroy(joint);
    }
    for (RigidBody* body : {&first, second}) {
        if (body != nullptr) --body->joints;
    }
}

void RigidJoint::attach(dxWorld* world) {
    if (definition.kind == Kind::spring) return;
    const auto create = [&](auto maker, dJointFeedback& feedback) {
        dJointID joint = maker(world, nullptr);
        dJointAttach(joint, first.ode(), second != nullptr ? second->ode() : nullptr);
        dJointSetFeedback(joint, &feedback);
        if (!first.definition.is_dynamic && (second == nullptr || !second->definition.is_dynamic))
            dJointDisable(joint);
        return joint;
    };
    constexpr std::array makers{dJointCreateHinge, dJointCreateSlider, dJointCreateBall,
                                dJointCreateUniversal, dJointCreateFixed};
    ode_ = create(makers.at(static_cast<std::size_t>(definition.kind)), feedback_->joint);
    switch (definition.kind) {
        case Kind::hinge:
            with_xyz(dJointSetHingeAnchor, ode_, definition.anchor);
            return with_xyz(dJointSetHingeAxis, ode_, definition.axis);
        case Kind::slider: return with_xyz(dJointSetSliderAxis, ode_, definition.axis);
        case Kind::universal:
            with_xyz(dJointSetUniversalAnchor, ode_, definition.anchor);
            // Each is set against the other's present direction, which must never be the same.
            with_xyz(dJointSetUniversalAxis2, ode_,
                     glm::normalize(Vec3(0.3, 0.5, 0.7) + 1e-3 * definition.second_axis));
            with_xyz(dJointSetUniversalAxis1, ode_, definition.axis);
            return with_xyz(dJointSetUniversalAxis2, ode_, definition.second_axis);
        case Kind::ball: return with_xyz(dJointSetBallAnchor, ode_, definition.anchor);
        default: return dJointSetFixed(ode_);
    }
}

void RigidJoint::set_parameter(int parameter, double value) const {
    if (definition.kind == Kind::hinge) dJointSetHingeParam(ode_, parameter, value);
    if (definition.kind == Kind::slider) dJointSetSliderParam(ode_, parameter, value);
    if (definition.kind == Kind::universal) dJointSetUniversalParam(ode_, parameter, value);
    if (motor_ != nullptr) dJointSetAMotorParam(motor_, parameter, value);
}

void RigidJoint::set_softness(double erp, double cfm) const {
    for (int dof = 0; dof < definition.dof_count(); ++dof) {
        set_parameter(dParamGroup * dof + dParamStopERP, erp);
        for (const int parameter : {dParamStopCFM, dParamCFM})
            set_parameter(dParamGroup * dof + parameter, cfm);
    }
    // The others follow the world's.
    if (definition.kind != Kind::ball && definition.kind != Kind::fixed) return;
    const auto set = definition.kind == Kind::ball ? dJointSetBallParam : dJointSetFixedParam;
    set(ode_, dParamERP, erp);
    set(ode_, dParamCFM, cfm);
}

bool RigidJoint::is_driven() const {
    return std::ranges::any_of(drives_, [](const JointDrive& one) { return one.limits || one.motor_speed; });
}

void RigidJoint::set_drives(const std::array<JointDrive, 3>& drives) {
    drives_ = drives;
    if (definition.kind == Kind::ball && is_driven() && motor_ == nullptr &&
        (first.definition.is_dynamic || second != nullptr)) {
        motor_ = dJointCreateAMotor(dBodyGetWorld(first.ode()), nullptr);
        dJointAttach(motor_, first.ode(), second != nullptr ? second->ode() : nullptr);
        dJointSetFeedback(motor_, &feedback_->motor);
        dJointSetAMotorNumAxes(motor_, 3);
    }
    for (int dof = 0; dof < definition.dof_count(); ++dof) {
        const JointDrive& drive = drives.at(dof);
        const int group = dParamGroup * dof;
        // ODE ignores a stop that would pass the other.
        for (const int stop : {dParamLoStop, dParamHiStop, dParamLoStop}) {
            const Range limits = drive.limits.value_or(Range{-infinity, infinity});
            set_parameter(group + stop, stop == dParamLoStop ? limits.low : limits.high);
        }
        set_parameter(group + dParamVel, drive.motor_speed.value_or(0));
        // At a stop, ODE applies a motor's whole strength as a force; so one with no limit is simply held
        // there.
        const double position = now_.positions[dof];
        const bool is_at_stop =
            drive.limits && (position <= drive.limits->low || position >= drive.limits->high);
        set_parameter(group + dParamFMax, drive.motor_speed ? drive.motor_strength : 0);
        if (!drive.motor_speed || !drive.limits || std::isfinite(drive.motor_strength)) continue;
        const bool is_leaving = (position >= drive.limits->high) == (*drive.motor_speed < 0);
        if (is_at_stop && !is_leaving) set_parameter(group + dParamVel, 0);
        set_parameter(group + dParamLoStop, -infinity);
        set_parameter(group + dParamHiStop, infinity);
    }
}

Vec3 RigidJoint::point_now(int body, const Vec3& point) const {
    const RigidBody* holder = body == 0 ? &first : second;
    return holder != nullptr ? holder->pose() * definition.poses.at(body).apply_inverse(point) : point;
}

Quat RigidJoint::turn_of(int body) const {
    const RigidBody* holder = body == 0 ? &first : second;
    return holder != nullptr ? holder->pose().rotation * glm::conjugate(definition.poses.at(body).rotation)
                             : Quat(1, 0, 0, 0);
}

Vec3 RigidJoint::arm(int body) const {
    const RigidBody* holder = body == 0 ? &first : second;
    const int owner = definition.kind == Kind::slider ? 0 : body;
    return holder != nullptr ? point_now(owner, definition.anchor) - holder->centre() : Vec3(0);
}

std::vector<JointRow> RigidJoint::rows() const {
    const Vec3 gap = point_now(0, definition.anchor) - point_now(1, definition.anchor);
    const std::array arms{arm(0), arm(1)};
    const Vec3 axis = axis_now(0);
    const Vec3 side = perpendicular(axis);
    const std::array directions{side, glm::cross(axis, side), axis};
    std::vector<JointRow> all;
    all.reserve(6);
    for (int i = 0; i < (definition.kind == Kind::slider ? 2 : 3); ++i) {
        const Vec3& along = directions.at(i);
        all.push_back({{Load{along, glm::cross(arms[0], along)}, Load{-along, glm::cross(along, arms[1])}},
                       glm::dot(gap, along)});
    }
    const auto forbid_turning = [&](const Vec3& about, double error) {
        all.push_back({{Load{Vec3(0), about}, Load{Vec3(0), -about}}, error});
    };
    if (definition.kind == Kind::universal) {
        forbid_turning(unit_or_zero(glm::cross(axis, axis_now(1))), glm::dot(axis, axis_now(1)));
    } else if (definition.kind != Kind::ball) {
        const bool is_hinge = definition.kind == Kind::hinge;
        const Vec3 twist = is_hinge ? glm::cross(turn_of(1) * definition.axis, axis)
                                    : rotation_vector_between(turn_of(1), turn_of(0));
        for (int i = 0; i < (is_hinge ? 2 : 3); ++i)
            forbid_turning(directions.at(i), glm::dot(twist, directions.at(i)));
    }
    return all;
}

void RigidJoint::exert(const std::array<Load, 2>& loads) {
    first.add_load(exerted_ = loads[0]);
    if (second != nullptr) second->add_load(loads[1]);
}

/// The first axis turns with the first body, and the last with the second. A ball's middle one is
/// perpendicular to both.
Vec3 RigidJoint::axis_now(int dof) const {
    if (definition.kind == Kind::spring) {
        const Vec3 along = point_now(0, definition.anchor) - point_now(1, definition.second_anchor);
        return glm::length(along) > 0 ? glm::normalize(along) : Vec3(0);
    }
    const Vec3 own = turn_of(0) * definition.axis;
    if (dof == 0) return own;
    const Vec3 last = turn_of(1) * definition.second_axis;
    if (dof == definition.dof_count() - 1) return last;
    const Vec3 middle = glm::cross(last, own);
    return glm::length(middle) > 1e-9 ? glm::normalize(middle) : perpendicular(own);
}

void RigidJoint::measure() {
    const Motion other = second != nullptr ? second->motion() : Motion();
    Vec3 positions(0);
    if (definition.kind == Kind::hinge) positions.x = dJointGetHingeAngle(ode_);
    if (definition.kind == Kind::slider) positions.x = dJointGetSliderPosition(ode_);
    if (definition.kind == Kind::universal) dJointGetUniversalAngles(ode_, &positions.x, &positions.y);
    if (definition.kind == Kind::spring)
        positions.x = glm::distance(point_now(0, definition.anchor), point_now(1, definition.second_anchor));
    if (definition.kind == Kind::ball) {
        // The first body's rotation relative to the second, as Rz Ry Rx in the joint's own axes.
        const Mat3 axes(definition.axis, glm::cross(definition.second_axis, definition.axis),
                        definition.second_axis);
        const Mat3 rotation_matrix =
            glm::transpose(axes) * glm::mat3_cast(glm::conjugate(turn_of(1)) * turn_of(0)) * axes;
        positions = {std::atan2(rotation_matrix[1][2], rotation_matrix[2][2]),
                     std::asin(std::clamp(-rotation_matrix[0][2], -1.0, 1.0)),
                     std::atan2(rotation_matrix[0][1], rotation_matrix[0][0])};
    }
    for (int dof = 0; dof < definition.dof_count(); ++dof) {
        double& position = now_.positions[dof];
        position = definition.is_rotational() ? position + std::remainder(positions[dof] - position, 2 * pi)
                                              : positions[dof];
        const Vec3 first_end = point_now(0, definition.anchor);
        const Vec3 second_end =
            definition.kind == Kind::spring ? point_now(1, definition.second_anchor) : first_end;
        const Vec3 relative = definition.is_rotational()
                                  ? first.motion().angular_velocity - other.angular_velocity
                                  : first.velocity_at(first_end) -
                                        (second != nullptr ? second->velocity_at(second_end) : Vec3(0));
        now_.rates[dof] = glm::dot(relative, axis_now(dof));
    }
}

double RigidJoint::max_step() const {
    constexpr double max_radians = 0.2;
    double longest = infinity;
    for (int dof = 0; dof < definition.dof_count(); ++dof) {
        const JointDrive& drive = drives_.at(dof);
        if (drive.stiffness == 0 && drive.damping == 0) continue;
        const Vec3 axis = axis_now(dof);
        const Vec3 second_end =
            point_now(1, definition.kind == Kind::spring ? definition.second_anchor : definition.anchor);
        const double both = inverse_effective_mass(&first, point_now(0, definition.anchor), axis,
                                                   definition.is_rotational()) +
                            inverse_effective_mass(second, second_end, axis, definition.is_rotational());
        longest =
            std::min({longest, max_radians / std::sqrt(drive.stiffness * both), 1 / (drive.damping * both)});
    }
    return longest;
}

// Springs are plain forces. ODE's own, made from soft constraints, lose energy even with no damper.
void RigidJoint::prepare_step() {
    spring_load_ = exerted_ = {};
    for (int dof = 0; dof < definition.dof_count(); ++dof) {
        const JointDrive& drive = drives_.at(dof);
        const Vec3 axis = axis_now(dof);
        if (motor_ != nullptr) {
            dJointSetAMotorAxis(motor_, dof, 0, axis.x, axis.y, axis.z);
            dJointSetAMotorAngle(motor_, dof, now_.positions[dof]);
        }
        const double effort =
            drive.stiffness * (drive.rest - now_.positions[dof]) - drive.damping * now_.rates[dof];
        (definition.is_rotational() ? spring_load_.torque : spring_load_.force) += axis * effort;
    }
    if (std::any_of(drives_.begin(), drives_.end(),
                    [](const JointDrive& one) { return one.limits && one.motor_speed; }))
        set_drives(drives_);
    if (spring_load_ == Load()) return;
    const Vec3 first_end = point_now(0, definition.anchor);
    add_load(&first, first_end, spring_load_);
    add_load(second, definition.kind == Kind::spring ? point_now(1, definition.second_anchor) : first_end,
             spring_load_ * -1);
}

void RigidJoint::finish_step(double step) {
    constexpr double seconds_remembered = 0.1;
    const Vec3 force = from_ode(feedback_->joint.f1) + exerted_.force;
    const Vec3 torque = from_ode(feedback_->joint.t1) + from_ode(feedback_->motor.t1) + exerted_.torque +
                        glm::cross(force, arm(0));
    now_.load = Load{force, torque} + spring_load_;
    tension_ = std::max(glm::length(force), tension_ * std::exp(-step / seconds_remembered));
    measure();
}

JointState RigidJoint::with_energy(JointState state) const {
    for (int dof = 0; dof < definition.dof_count(); ++dof) {
        const double stretch = state.positions[dof] - drives_.at(dof).rest;
        state.energy += drives_.at(dof).stiffness * stretch * stretch / 2;
    }
    return state;
}

JointState RigidJoint::state_after(double seconds) const {
    return with_energy({now_.positions + seconds * now_.rates, now_.rates, now_.load});
}

JointState RigidJoint::state_at(double time) const {
    const auto next = std::ranges::upper_bound(samples_, time, {}, &std::pair<double, JointState>::first);
    if (next == samples_.end() || next == samples_.begin()) return state_after(0);
    const auto& [from_time, from] = *std::prev(next);
    const auto& [to_time, to] = *next;
    const double fraction = (time - from_time) / (to_time - from_time);
    return with_energy({glm::mix(from.positions, to.positions, fraction),
                        glm::mix(from.rates, to.rates, fraction), to.load});
}

}  // namespace oscar::liaisons
