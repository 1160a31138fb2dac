#pragma once

// ROBOT and ROBOT_JOINT: a URDF mechanism that a joint log, its joints or inverse kinematics moves, or else
// numbered actors that a transfile moves.

#include "classes/cues/animation.hpp"
#include "formats/mechanisms/joint_log.hpp"
#include "formats/mechanisms/transfile.hpp"
#include "liaisons/mechanisms/rig.hpp"

namespace oscar::liaisons {

class Robot;

/// A joint of a robot, for cues and bindings to drive.
class RobotJoint final : public Object, public classes::DestinationObserver {
public:
    static constexpr const char* class_name = "ROBOT_JOINT";

    const formats::Mechanism::Joint& definition() const;
    Value get() const;
    void set(const Value& given);
    Value underlying_value() override { return get(); }
    std::string description() const override;
    void trace(Tracer& tracer) const override;
    void expect_value(const std::string& slot, const Value& given) override;

    Robot* robot = nullptr;
    int link = 0;
    Slot<std::vector<double>> values;
    Range foreseen;
};

class Robot final : public Rig, public classes::DestinationObserver {
public:
    static constexpr const char* class_name = "ROBOT";
    static constexpr int max_numbered_joints = 99;

    bool has_data() const override { return mechanism_ || transfile_; }
    std::span<const double> known_times() const override;
    bool is_open() const override { return log_ && log_->table().is_open(); }
    bool pull() const override { return log_ && log_->table().pull(); }
    std::string time_unit() const override;
    std::optional<classes::LogClock> log_clock() const override;
    classes::Liaison* partner() const override;
    bool is_seen_among(const std::vector<classes::Actor*>& actors) const override {
        return transfile_ || Rig::is_seen_among(actors);
    }
    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;
    void trace(Tracer& tracer) const override;
    void prepare() override;
    void expect_value(const std::string& slot, const Value& given) override;
    formats::Inspection inspect() const override;
    Starter starter() const override;

    /// Throws if the robot has no URDF.
    const formats::Mechanism& mechanism() const;
    formats::Mechanism::State state() const;
    /// Moves the joint's link, and those of the joints that mimic it.
    void set_values(int link, std::vector<double> values);

    void set_urdf(const FileName& name);
    void set_motion(const Value& given);
    void set_columns(const std::vector<std::string>& names);
    Value joint(const Value& argument);
    std::vector<std::string> joint_names() const;
    std::vector<double> pose() const;
    void set_pose(const std::vector<double>& values);

    void reach(const Value& argument);
    Vec3 goal() const;
    void set_goal(const Value& target);
    void set_goal_quaternion(const std::optional<Quat>& rotation);
    void set_tool(const classes::PartName& name);
    classes::PartName tool() const;

    void set_transfile(const FileName& name);
    void set_numbered(int joint, const Refs<classes::Actor>& actors);

    Slot<FileName> urdf;
    Slot<Value> motion;
    Slot<std::vector<std::string>> columns;
    Slot<bool> pose_home;  ///< Only for bindings: the joints hold the values.
    Slot<std::optional<Vec3>> chosen_goal;
    Slot<std::optional<Quat>> goal_quaternion;
    Slot<std::optional<classes::PartName>> chosen_tool;
    Slot<double> miss;
    Slot<FileName> transfile;
    std::array<Slot<Refs<classes::Actor>>, max_numbered_joints + 1> numbered;

private:
    DataName open(const DataName& data) override;
    void apply() override;
    void make_joints(const formats::Mechanism::State& values);
    void attach_table(std::shared_ptr<formats::TimedTable> table, std::string path);
    formats::IkGoal goal_for(int link, const Vec3& position, const std::optional<Quat>& rotation) const;
    void solve(int link, const Vec3& position, const std::optional<Quat>& rotation);
    Bounds bounds_over_log() const;
    Bounds bounds_over_cues();
    void move_numbered(bool needs_all) const;
    void prepare_numbered();

    std::shared_ptr<const formats::Mechanism> mechanism_;
    std::vector<RobotJoint*> joints_;  ///< One for each link.
    std::shared_ptr<formats::TimedTable> table_;
    std::string table_path_;
    std::shared_ptr<const formats::JointLog> log_;
    std::shared_ptr<const formats::Transfile> transfile_;
    std::vector<Vec3> foreseen_goals_;
};

}  // namespace oscar::liaisons
