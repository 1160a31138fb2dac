#include "liaisons/physics/joint.hpp"

#include <fmt/core.h>

#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/save_instructions.hpp"

namespace oscar::liaisons {

template <Joint::Kind Which>
class JointOfKind final : public Joint {
public:
    JointOfKind() {
        if (Which == Kind::slider) axis_.set({{1, 0, 0}});
        if (Which == Kind::spring) {
            stiffness_.set(100);
            collide_.set(true);
        }
    }
    Kind kind() const override { return Which; }
};

void Joint::on_made() {
    built_from_.reset();
    is_bind_pose_restored_ = false;
    state.set({});
}

void Joint::on_save(SaveInstructions& instructions) const {
    if (!built_from_ && !is_bind_pose_restored_) return;
    Heap& heap = director().heap;
    const auto& [first, second] = bind_pose_.poses;
    instructions.send(*this, "took_hold:",
                      heap.list({to_value(heap, std::vector{first.position, second.position}),
                                 to_value(heap, std::vector{first.rotation, second.rotation}),
                                 to_value(heap, std::vector{bind_pose_.centres[0], bind_pose_.centres[1]})}));
}

void Joint::restore_bind_pose(const std::vector<Vec3>& positions, const std::vector<Quat>& rotations,
                              const std::vector<Vec3>& centres) {
    if (positions.size() != 2 || rotations.size() != 2 || centres.size() != 2)
        throw Error("`took_hold:` wants two positions, two quaternions and two centres");
    bind_pose_ = {{Pose{positions[0], rotations[0]}, Pose{positions[1], rotations[1]}},
                  {centres[0], centres[1]}};
    is_bind_pose_restored_ = true;
    built_from_.reset();
}

void Joint::set_between(const Value& given) {
    const auto* list = given.as<List>();
    if (list != nullptr && list->items.size() > 2) throw wrong_type("`between=`", "one actor or two", given);
    from_value<Refs<classes::Actor>>(given, "`between=`");
    between_.set(given);
}

std::array<classes::Actor*, 2> Joint::actors() const {
    const auto* list = between_().as<List>();
    const std::vector<Value> ends =
        list != nullptr ? std::vector(list->items.begin(), list->items.end()) : std::vector{between_()};
    if (ends.empty() || ends[0].is_nil()) throw Error(description() + " has no `between=`").at(made_at());
    std::array<classes::Actor*, 2> found{};
    for (std::size_t i = 0; i < ends.size(); ++i) {
        const auto* object = resolved(ends[i]).as<Object>();
        if (object != nullptr && object->is_deleted()) {
            throw Error(
                fmt::format("{} holds {}, which has been deleted", description(), object->description()))
                .at(made_at())
                .hint("`delete!` the joint too");
        }
        classes::Actor* actor = found.at(i) = from_value<classes::Actor*>(ends[i], "`between=`");
        if (actor->is_ground() || actor->body().get() != nullptr) continue;
        throw Error(fmt::format("{} holds {}, which has no body, or a deleted one", description(),
                                actor->description()))
            .at(made_at())
            .hint("give it `body= [BODY new!]`; one actor alone is held to the world");
    }
    if (found[0] == found[1])
        throw Error(fmt::format("{} holds {} to itself", description(), found[0]->description()))
            .at(made_at());
    return found;
}

std::optional<std::pair<RigidBody*, RigidBody*>> Joint::ends_in(const Simulation& simulation) const {
    const auto [first_actor, second_actor] = actors();
    RigidBody* first = simulation.body(first_actor->serial());
    RigidBody* second = second_actor != nullptr ? simulation.body(second_actor->serial()) : nullptr;
    if (first == nullptr || (second_actor != nullptr && second == nullptr)) return std::nullopt;
    return std::pair(first, second);
}

Joint::DefinitionInputs Joint::inputs_for(const RigidBody& first, const RigidBody* second) const {
    return {first.id,      second != nullptr ? second->id : 0, anchor_(), second_anchor_(), axis_(),
            second_axis_()};
}

Joint::BindPose Joint::bind_pose_for(const RigidBody& first, const RigidBody* second) const {
    if (is_bind_pose_restored_ || built_from_ == inputs_for(first, second)) return bind_pose_;
    return {{first.pose(), second != nullptr ? second->pose() : Pose()},
            {first.centre(), second != nullptr ? second->centre() : Vec3(0)}};
}

JointDefinition Joint::definition_for(const RigidBody& first, const RigidBody* second) const {
    const bool is_spring = kind() == Kind::spring;
    if (is_spring && second == nullptr && !anchor_() && !second_anchor_())
        throw Error(description() + " has one actor, so it needs an `anchor=` to hang from").at(made_at());
    const Vec3 axis = axis_().unit;
    const Vec3 other =
        second_axis_() ? glm::cross(glm::cross(axis, second_axis_()->unit), axis) : perpendicular(axis);
    if (glm::length(other) < 1e-6)
        throw Error("the two axes of " + description() + " are the same").at(made_at());

    const BindPose bind = bind_pose_for(first, second);
    JointDefinition made{kind(),
                         bind.poses,
                         anchor_().value_or(bind.centres[0]),
                         second_anchor_().value_or(bind.centres[1]),
                         axis,
                         glm::normalize(other),
                         collide_()};
    // With one actor and one anchor, that is where it hangs from.
    if (is_spring && second == nullptr && !second_anchor_())
        made.second_anchor = std::exchange(made.anchor, bind.centres[0]);
    return made;
}

JointDefinition Joint::definition(const RigidBody& first, const RigidBody* second) {
    const JointDefinition made = definition_for(first, second);
    bind_pose_ = bind_pose_for(first, second);
    is_bind_pose_restored_ = false;
    if (std::exchange(built_from_, inputs_for(first, second)) != inputs_for(first, second)) state.set({});
    return made;
}

std::array<JointDrive, 3> Joint::drives(const JointDefinition& geometry) const {
    const auto dof_count = static_cast<std::size_t>(geometry.dof_count());
    if (std::max(limits_().size(), motor_speed_().size()) > std::max<std::size_t>(dof_count, 1)) {
        throw Error(fmt::format("{} moves in {} way(s), and has more `limits` or `motor_speed`s than that",
                                description(), dof_count))
            .at(made_at());
    }
    std::array<JointDrive, 3> all;
    for (std::size_t i = 0; i < dof_count; ++i) {
        JointDrive& drive = all.at(i);
        if (const auto range = i < limits_().size() ? limits_()[i] : std::nullopt) {
            if (geometry.is_rotational() && (range->low < -179 || range->high > 179))
                throw Error("the `limits` of " + description() + " must lie within -179 to 179 degrees")
                    .at(made_at());
            drive.limits = Range{range->low * unit_factor(), range->high * unit_factor()};
        }
        if (const auto speed = i < motor_speed_().size() ? motor_speed_()[i] : std::nullopt)
            drive.motor_speed = *speed * unit_factor();
        drive.motor_strength = motor_strength_().value_or(infinity);
        drive.stiffness = stiffness_();
        drive.damping = damping_();
        drive.rest = rest_()                  ? *rest_() * unit_factor()
                     : kind() == Kind::spring ? glm::distance(geometry.anchor, geometry.second_anchor)
                                              : 0;
    }
    return all;
}

Value Joint::to_script_value(const Vec3& numbers) const {
    std::vector<Value> items(JointDefinition{kind()}.dof_count());
    for (int i = 0; i < std::ssize(items); ++i) items[i] = numbers[i] / unit_factor();
    return items.size() == 1 ? items[0] : director().heap.list(std::move(items));
}

namespace {

Vec3 force_of(const Joint& joint) {
    return joint.state().load.force;
}
Vec3 torque_of(const Joint& joint) {
    return joint.state().load.torque;
}
double spring_energy(const Joint& joint) {
    return joint.state().energy;
}

}  // namespace

void declare_joints(Director& director) {
    using J = Joint;
    using enum Joint::Kind;
    ClassBuilder<J>(director, "OBJECT",
                    "What joints share. One takes hold where its actors are when physics first sees it.")
        .kept()
        .slot("between", &J::between_, &J::between_, &J::set_between,
              "Two actors; or one, which it holds to the world.")
        .slot("collide", &J::collide_, "Whether its two bodies still collide with each other.")
        .method("took_hold: (positions, quaternions, centers)", &J::restore_bind_pose,
                "For saved scripts: where its two bodies were when it took hold.")
        .method("force?", &force_of, "On its first actor, at this moment.")
        .method("torque?", &torque_of, "On its first actor, about the anchor.")
        .method("energy?", &spring_energy, "That of its spring.");

    const auto with_anchor = [](auto& joint) -> auto& {
        return joint.slot("anchor", &J::anchor_,
                          "The point of the world that it turns about. With nil, its first body's centre.");
    };
    const auto with_drive = [](auto& joint, const char* speed_unit, const char* effort_unit,
                               bool is_rotational) -> auto& {
        return joint
            .slot("limits", &J::limits_,
                  "Its stops: (low, high), or one such or nil for each way that it moves.",
                  {is_rotational ? "degrees" : "m"})
            .slot("motor_speed", &J::motor_speed_,
                  "One for each way that it moves. With nil there is no motor, and 0 is a brake.",
                  {speed_unit})
            .slot("motor_strength", &J::motor_strength_,
                  "The most that the motor can exert. With nil, any amount.", {effort_unit, not_negative})
            .slot("stiffness", &J::stiffness_, "Of a spring that pulls it towards `rest`.",
                  {is_rotational ? "N m a radian" : "N/m", not_negative})
            .slot("damping", &J::damping_, "Of a damper.",
                  {is_rotational ? "N m s a radian" : "N s/m", not_negative})
            .slot("rest", &J::rest_, "Where its spring is slack. With nil, where it took hold.",
                  {is_rotational ? "degrees" : "m"});
    };
    const auto turning = [&](auto& joint, const char* angle_help) -> auto& {
        return with_drive(with_anchor(joint), "degrees a second", "N m", true)
            .method("angle?", &J::position, angle_help)
            .method("rate?", &J::rate, "How fast that changes, in degrees a second.");
    };

    ClassBuilder<JointOfKind<hinge>> a_hinge(director, "JOINT", "Turns about one axis.", "HINGE");
    turning(a_hinge,
            "In degrees, by which its first actor has turned against the second. It counts whole turns.")
        .slot("axis", &J::axis_, "What it turns about.");
    ClassBuilder<JointOfKind<slider>> a_slider(director, "JOINT", "Slides along one axis.", "SLIDER");
    with_drive(a_slider, "m/s", "N", false)
        .slot("axis", &J::axis_, "What it slides along.")
        .method("position?", &J::position, "How far its first actor has slid against the second.")
        .method("rate?", &J::rate, "How fast that changes.");
    ClassBuilder<JointOfKind<ball>> a_ball(director, "JOINT", "Turns every way about a point.", "BALL");
    turning(a_ball,
            "Three, in degrees: about `axis`, about the line square to both (within 90), and about "
            "`second_axis`.")
        .slot("axis", &J::axis_, "The axis of its first angle. It turns with the first actor.")
        .slot("second_axis", &J::second_axis_, "That of its third. It turns with the second actor.");
    ClassBuilder<JointOfKind<universal>> a_universal(director, "JOINT",
                                                     "Turns about two axes at right angles.", "UNIVERSAL");
    turning(a_universal, "Two, in degrees: about `axis` and about `second_axis`.")
        .slot("axis", &J::axis_, "It turns with the first actor.")
        .slot("second_axis", &J::second_axis_, "It turns with the second actor.");
    const ClassBuilder<JointOfKind<fixed>> a_weld(director, "JOINT", "Holds two bodies as one.", "FIXED");
    ClassBuilder<JointOfKind<spring>>(director, "JOINT", "A spring and a damper between two points.",
                                      "SPRING")
        .slot("anchor", &J::anchor_,
              "Its end on the first actor; with nil, that body's centre. With one actor and no "
              "`second_anchor`, where it hangs from.")
        .slot("second_anchor", &J::second_anchor_, "Its end on the second actor, or in the world.")
        .slot("stiffness", &J::stiffness_, "Its force for each metre of stretch.", {"N/m", not_negative})
        .slot("damping", &J::damping_, "Its force for each metre a second.", {"N s/m", not_negative})
        .slot("rest_length", &J::rest_,
              "With nil, its length when it took hold. Also `rest`, as for other joints.",
              {"m", not_negative})
        .alias("rest", "rest_length")
        .method("length?", &J::position, "Its present length.")
        .method("rate?", &J::rate, "How fast that changes.");
    IdleRules<J>(director)
        .only_if(
            {"motor_strength"}, [](J& joint) { return !joint.motor_speed_().empty(); },
            "it has no `motor_speed=`")
        .only_if(
            {"rest", "rest_length"}, [](J& joint) { return joint.stiffness_() > 0; },
            "it has no `stiffness=`")
        .only_if(
            {"collide"}, [](J& joint) { return joint.actors()[1] != nullptr; }, "it holds only one actor");
}

}  // namespace oscar::liaisons
