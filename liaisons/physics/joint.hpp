#pragma once

// A joint or a spring, as scripts see it. It acts in every scene whose cast has its actors.

#include "classes/cast/actor.hpp"
#include "liaisons/physics/ode/rigid_joint.hpp"

namespace oscar {

class Joint : public Object {
public:
    static constexpr const char* class_name = "JOINT";
    using Kind = JointBuild::Kind;

    virtual Kind kind() const = 0;
    void on_made() override;
    void restate(Restatement& restatement) const override;

    /// The two actors; the second is null for the world. Throws if one has been deleted, or has no body.
    std::array<Actor*, 2> actors() const;
    /// The bind pose is taken from the bodies at the first call, and again when the actors, anchors or axes
    /// change.
    const JointBuild& build(const RigidBody& first, const RigidBody* second);
    std::array<Drive, 3> drives() const;

    Slot<JointState> state;

private:
    friend void declare_joints(Director& director);
    template <Kind>
    friend class JointOfKind;

    /// Converts script units to the solver's: degrees to radians, or 1 for a length.
    double unit() const { return JointBuild{kind()}.turns() ? glm::radians(1.0) : 1; }
    Value shown(const Vec3& numbers) const;
    Value position() const { return shown(state().positions); }
    Value rate() const { return shown(state().rates); }
    void set_between(const Value& given);
    void restore_hold(const std::vector<Vec3>& positions, const std::vector<Quat>& rotations,
                      const std::vector<Vec3>& centres);

    Slot<Value> between_;
    Slot<std::optional<Vec3>> anchor_;
    Slot<std::optional<Vec3>> second_anchor_;
    Slot<Direction> axis_{Direction{{0, 0, 1}}};
    Slot<std::optional<Direction>> second_axis_;
    Slot<bool> collide_;
    Slot<std::vector<std::optional<Range>>> limits_;
    Slot<std::vector<std::optional<double>>> motor_speed_;
    Slot<std::optional<double>> motor_strength_;
    Slot<double> stiffness_;
    Slot<double> damping_;
    Slot<std::optional<double>> rest_;

    using Choices = std::tuple<std::uint64_t, std::uint64_t, std::optional<Vec3>, std::optional<Vec3>,
                               Direction, std::optional<Direction>>;
    std::optional<Choices> built_from_;
    JointBuild build_;

    /// Where the two bodies were when the joint was attached.
    struct Hold {
        std::array<Pose, 2> poses;
        std::array<Vec3, 2> centres;
    };
    Hold hold_{};
    bool is_hold_restored_ = false;
};

}  // namespace oscar
