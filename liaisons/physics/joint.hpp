#pragma once

// A joint or a spring, as scripts see it. It acts in every scene whose cast has its actors.

#include "classes/cast/actor.hpp"
#include "liaisons/physics/ode/simulation.hpp"

namespace oscar::liaisons {

class Joint : public Object {
public:
    static constexpr const char* class_name = "JOINT";
    using Kind = JointDefinition::Kind;

    virtual Kind kind() const = 0;
    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;

    /// The two actors; the second is null for the world. Throws if one has been deleted, or has no body.
    std::array<classes::Actor*, 2> actors() const;
    /// Its bodies there; the second is null for the world. Nothing unless it holds in that simulation.
    std::optional<std::pair<RigidBody*, RigidBody*>> ends_in(const Simulation& simulation) const;
    /// The bind pose is taken from the bodies at the first call, and again when the actors, anchors or axes
    /// change.
    JointDefinition definition(const RigidBody& first, const RigidBody* second);
    /// What `definition` would give, without taking hold.
    JointDefinition definition_for(const RigidBody& first, const RigidBody* second) const;
    std::array<JointDrive, 3> drives(const JointDefinition& geometry) const;

    Slot<JointState> state;

private:
    friend void declare_joints(Director& director);
    template <Kind>
    friend class JointOfKind;

    /// Converts script units to the solver's: degrees to radians, or 1 for a length.
    double unit_factor() const { return JointDefinition{kind()}.is_rotational() ? glm::radians(1.0) : 1; }
    Value to_script_value(const Vec3& numbers) const;
    Value position() const { return to_script_value(state().positions); }
    Value rate() const { return to_script_value(state().rates); }
    void set_between(const Value& given);
    void restore_bind_pose(const std::vector<Vec3>& positions, const std::vector<Quat>& rotations,
                           const std::vector<Vec3>& centres);

    Slot<Value> between_;
    Slot<std::optional<Vec3>> anchor_;
    Slot<std::optional<Vec3>> second_anchor_;
    Slot<classes::Direction> axis_{classes::Direction{{0, 0, 1}}};
    Slot<std::optional<classes::Direction>> second_axis_;
    Slot<bool> collide_;
    Slot<std::vector<std::optional<Range>>> limits_;
    Slot<std::vector<std::optional<double>>> motor_speed_;
    Slot<std::optional<double>> motor_strength_;
    Slot<double> stiffness_;
    Slot<double> damping_;
    Slot<std::optional<double>> rest_;

    using DefinitionInputs =
        std::tuple<std::uint64_t, std::uint64_t, std::optional<Vec3>, std::optional<Vec3>, classes::Direction,
                   std::optional<classes::Direction>>;
    std::optional<DefinitionInputs> built_from_;

    /// Where the two bodies were when the joint was attached.
    struct BindPose {
        std::array<Pose, 2> poses;
        std::array<Vec3, 2> centres;
    };
    BindPose bind_pose_{};
    bool is_bind_pose_restored_ = false;

    DefinitionInputs inputs_for(const RigidBody& first, const RigidBody* second) const;
    BindPose bind_pose_for(const RigidBody& first, const RigidBody* second) const;
};

}  // namespace oscar::liaisons
