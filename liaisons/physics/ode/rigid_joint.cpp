#include "liaisons/physics/ode/rigid_joint.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"

namespace oscar {
namespace {

using Kind = JointBuild::Kind;
using std::numbers::pi;

void add_load(const RigidBody* body, const Vec3& point, const Load& load) {
    if (body == nullptr || !body->build.is_dynamic) return;
    with_xyz(dBodyAddForce, body->ode(), load.force);
    with_xyz(dBodyAddTorque, body->ode(), load.torque + glm::cross(point - body->centre(), load.force));
}

/// An upper bound on the body's acceleration per unit of torque, or of force at `point`.
double lightness(const RigidBody* body, const Vec3& point, const Vec3& axis, bool turns) {
    if (body == nullptr || !body->build.is_dynamic) return 0;
    const Mat3 inverse = glm::inverse(body->build.mass.inertia);
    const Vec3 own_axis = glm::conjugate(body->pose().rotation) * axis;
    if (turns) return glm::dot(own_axis, inverse * own_axis);
    const Vec3 arm = point - body->centre();
    return 1 / body->build.mass.mass + glm::dot(arm, arm) * (inverse[0][0] + inverse[1][1] + inverse[2][2]);
}

}  // namespace

struct RigidJoint::Feedback {
    dJointFeedback joint{};
    dJointFeedback motor{};
};

RigidJoint::RigidJoint(dxWorld* world, RigidBody& first_body, RigidBody* second_body,
                       const JointBuild& own_build, const Vec3& positions)
    : first(first_body), second(second_body), build(own_build), feedback_(std::make_unique<Feedback>()) {
    // ODE takes the bodies' present poses for the joint's zero.
    const std::array<Pose, 2> poses{first.pose(), second != nullptr ? second->pose() : Pose()};
    const auto place = [&](const std::array<Pose, 2>& both) {
        first.place(both[0]);
        if (second != nullptr) second->place(both[1]);
    };
    place(build.poses);
    attach(world);
    place(poses);
    for (RigidBody* body : {&first, second}) {
        if (body != nullptr) {
            ++body->joints;
            body->wake();
        }
    }
    now_.positions = positions;
    measure();
    before_ = now_;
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
    if (build.kind == Kind::spring) return;
    const auto create = [&](auto maker, dJointFeedback& feedback) {
        dJointID joint = maker(world, nullptr);
        dJointAttach(joint, first.ode(), second != nullptr ? second->ode() : nullptr);
        dJointSetFeedback(joint, &feedback);
        if (!first.build.is_dynamic && (second == nullptr || !second->build.is_dynamic)) dJointDisable(joint);
        return joint;
    };
    constexpr std::array makers{dJointCreateHinge, dJointCreateSlider, dJointCreateBall,
                                dJointCreateUniversal, dJointCreateFixed};
    ode_ = create(makers.at(static_cast<std::size_t>(build.kind)), feedback_->joint);
    switch (build.kind) {
        case Kind::hinge:
            with_xyz(dJointSetHingeAnchor, ode_, build.anchor);
            return with_xyz(dJointSetHingeAxis, ode_, build.axis);
        case Kind::slider: return with_xyz(dJointSetSliderAxis, ode_, build.axis);
        case Kind::universal:
            with_xyz(dJointSetUniversalAnchor, ode_, build.anchor);
            // Each is set against the other's present direction, which must never be the same.
            with_xyz(dJointSetUniversalAxis2, ode_,
                     glm::normalize(Vec3(0.3, 0.5, 0.7) + 1e-3 * build.second_axis));
            with_xyz(dJointSetUniversalAxis1, ode_, build.axis);
            return with_xyz(dJointSetUniversalAxis2, ode_, build.second_axis);
        case Kind::ball: return with_xyz(dJointSetBallAnchor, ode_, build.anchor);
        default: return dJointSetFixed(ode_);
    }
}

void RigidJoint::set_parameter(int parameter, double value) const {
    if (build.kind == Kind::hinge) dJointSetHingeParam(ode_, parameter, value);
    if (build.kind == Kind::slider) dJointSetSliderParam(ode_, parameter, value);
    if (build.kind == Kind::universal) dJointSetUniversalParam(ode_, parameter, value);
    if (motor_ != nullptr) dJointSetAMotorParam(motor_, parameter, value);
}

void RigidJoint::set_drives(const std::array<Drive, 3>& drives) {
    drives_ = drives;
    const bool is_driven = std::any_of(drives.begin(), drives.end(),
                                       [](const Drive& one) { return one.limits || one.motor_speed; });
    if (build.kind == Kind::ball && is_driven && motor_ == nullptr &&
        (first.build.is_dynamic || second != nullptr)) {
        motor_ = dJointCreateAMotor(dBodyGetWorld(first.ode()), nullptr);
        dJointAttach(motor_, first.ode(), second != nullptr ? second->ode() : nullptr);
        dJointSetFeedback(motor_, &feedback_->motor);
        dJointSetAMotorNumAxes(motor_, 3);
    }
    for (int freedom = 0; freedom < build.freedoms(); ++freedom) {
        const Drive& drive = drives.at(freedom);
        const int group = dParamGroup * freedom;
        // ODE ignores a stop that would pass the other.
        for (const int stop : {dParamLoStop, dParamHiStop, dParamLoStop}) {
            const Range limits = drive.limits.value_or(Range{-infinity, infinity});
            set_parameter(group + stop, stop == dParamLoStop ? limits.low : limits.high);
        }
        set_parameter(group + dParamVel, drive.motor_speed.value_or(0));
        // At a stop, ODE applies a motor's whole strength as a force; so one with no limit is simply held
        // there.
        const double position = now_.positions[freedom];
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
    return holder != nullptr ? holder->pose() * build.poses.at(body).undo(point) : point;
}

/// The first axis turns with the first body, and the last with the second. A ball's middle one is
/// perpendicular to both.
Vec3 RigidJoint::axis_now(int freedom) const {
    if (build.kind == Kind::spring) {
        const Vec3 along = point_now(0, build.anchor) - point_now(1, build.second_anchor);
        return glm::length(along) > 0 ? glm::normalize(along) : Vec3(0);
    }
    const Vec3 own = first.pose().rotation * (glm::conjugate(build.poses[0].rotation) * build.axis);
    if (freedom == 0) return own;
    const Vec3 last = second != nullptr ? second->pose().rotation *
                                              (glm::conjugate(build.poses[1].rotation) * build.second_axis)
                                        : build.second_axis;
    if (freedom == build.freedoms() - 1) return last;
    const Vec3 middle = glm::cross(last, own);
    return glm::length(middle) > 1e-9 ? glm::normalize(middle) : perpendicular(own);
}

void RigidJoint::measure() {
    const Motion other = second != nullptr ? second->motion() : Motion();
    Vec3 positions(0);
    if (build.kind == Kind::hinge) positions.x = dJointGetHingeAngle(ode_);
    if (build.kind == Kind::slider) positions.x = dJointGetSliderPosition(ode_);
    if (build.kind == Kind::universal) dJointGetUniversalAngles(ode_, &positions.x, &positions.y);
    if (build.kind == Kind::spring)
        positions.x = glm::distance(point_now(0, build.anchor), point_now(1, build.second_anchor));
    if (build.kind == Kind::ball) {
        // The first body's rotation relative to the second, as Rz Ry Rx in the joint's own axes.
        const Mat3 axes(build.axis, glm::cross(build.second_axis, build.axis), build.second_axis);
        const Quat theirs = second != nullptr
                                ? second->pose().rotation * glm::conjugate(build.poses[1].rotation)
                                : Quat(1, 0, 0, 0);
        const Quat own = first.pose().rotation * glm::conjugate(build.poses[0].rotation);
        const Mat3 turn = glm::transpose(axes) * glm::mat3_cast(glm::conjugate(theirs) * own) * axes;
        positions = {std::atan2(turn[1][2], turn[2][2]), std::asin(std::clamp(-turn[0][2], -1.0, 1.0)),
                     std::atan2(turn[0][1], turn[0][0])};
    }
    for (int freedom = 0; freedom < build.freedoms(); ++freedom) {
        double& position = now_.positions[freedom];
        position = build.turns() ? position + std::remainder(positions[freedom] - position, 2 * pi)
                                 : positions[freedom];
        const Vec3 own_end = point_now(0, build.anchor);
        const Vec3 their_end = build.kind == Kind::spring ? point_now(1, build.second_anchor) : own_end;
        const Vec3 relative =
            build.turns()
                ? first.motion().spin - other.spin
                : first.velocity_at(own_end) - (second != nullptr ? second->velocity_at(their_end) : Vec3(0));
        now_.rates[freedom] = glm::dot(relative, axis_now(freedom));
    }
}

double RigidJoint::longest_step() const {
    constexpr double most_radians = 0.2;
    double longest = infinity;
    for (int freedom = 0; freedom < build.freedoms(); ++freedom) {
        const Drive& drive = drives_.at(freedom);
        if (drive.stiffness == 0 && drive.damping == 0) continue;
        const Vec3 axis = axis_now(freedom);
        const Vec3 their_end = point_now(1, build.kind == Kind::spring ? build.second_anchor : build.anchor);
        const double both = lightness(&first, point_now(0, build.anchor), axis, build.turns()) +
                            lightness(second, their_end, axis, build.turns());
        longest =
            std::min({longest, most_radians / std::sqrt(drive.stiffness * both), 1 / (drive.damping * both)});
    }
    return longest;
}

// Springs are plain forces. ODE's own, made from soft constraints, lose energy even with no damper.
void RigidJoint::prepare_step() {
    spring_load_ = {};
    for (int freedom = 0; freedom < build.freedoms(); ++freedom) {
        const Drive& drive = drives_.at(freedom);
        const Vec3 axis = axis_now(freedom);
        if (motor_ != nullptr) {
            dJointSetAMotorAxis(motor_, freedom, 0, axis.x, axis.y, axis.z);
            dJointSetAMotorAngle(motor_, freedom, now_.positions[freedom]);
        }
        const double effort =
            drive.stiffness * (drive.rest - now_.positions[freedom]) - drive.damping * now_.rates[freedom];
        (build.turns() ? spring_load_.torque : spring_load_.force) += axis * effort;
    }
    if (std::any_of(drives_.begin(), drives_.end(),
                    [](const Drive& one) { return one.limits && one.motor_speed; }))
        set_drives(drives_);
    if (spring_load_ == Load()) return;
    const Vec3 own_end = point_now(0, build.anchor);
    add_load(&first, own_end, spring_load_);
    add_load(second, build.kind == Kind::spring ? point_now(1, build.second_anchor) : own_end,
             spring_load_ * -1);
}

void RigidJoint::finish_step(double step) {
    const Vec3 force = from_ode(feedback_->joint.f1);
    const Vec3 torque = from_ode(feedback_->joint.t1) + from_ode(feedback_->motor.t1) +
                        glm::cross(first.centre() - point_now(0, build.anchor), force);
    impulse_ = impulse_ + (Load{force, torque} + spring_load_) * step;
    seconds_summed_ += step;
    measure();
}

JointState RigidJoint::take_state(double fraction) {
    if (seconds_summed_ > 0)
        now_.load = std::exchange(impulse_, {}) * (1 / std::exchange(seconds_summed_, 0));
    JointState state{glm::mix(before_.positions, now_.positions, fraction),
                     glm::mix(before_.rates, now_.rates, fraction), now_.load};
    for (int freedom = 0; freedom < build.freedoms(); ++freedom) {
        const double stretch = state.positions[freedom] - drives_.at(freedom).rest;
        state.energy += drives_.at(freedom).stiffness * stretch * stretch / 2;
    }
    return state;
}

}  // namespace oscar
