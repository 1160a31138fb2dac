#pragma once

// ROBOT and ROBOT_JOINT: a URDF mechanism that a joint log, its joints or inverse kinematics moves, or else
// numbered actors that a transfile moves.

#include "classes/cues/animation.hpp"
#include "formats/mechanisms/joint_log.hpp"
#include "formats/mechanisms/transfile.hpp"
#include "liaisons/mechanisms/rig.hpp"

namespace oscar {

class Robot;

/// A joint of a robot, for cues and bindings to drive.
class RobotJoint final : public Object, public Foreseeing {
public:
    static constexpr const char* class_name = "ROBOT_JOINT";

    const Mechanism::Joint& plan() const;
    Value get() const;
    void set(const Value& given);
    Value stands_for() override { return get(); }
    std::string description() const override;
    void trace(Tracer& tracer) const override;
    void foresee(const std::string& slot, const Value& given) override;

    Robot* robot = nullptr;
    int link = 0;
    Slot<std::vector<double>> values;
    Range foreseen;
};

class Robot final : public Rig, public Foreseeing {
public:
    static constexpr const char* class_name = "ROBOT";
    static constexpr int most_numbered_joints = 99;

    bool has_data() const override { return mechanism_ || transfile_; }
    std::span<const double> known_times() const override;
    bool is_open() const override { return log_ && log_->table().is_open(); }
    bool pull() const override { return log_ && log_->table().pull(); }
    std::string time_unit() const override;
    bool is_seen_among(const std::vector<Actor*>& actors) const override {
        return transfile_ || Rig::is_seen_among(actors);
    }
    void on_made() override;
    void restate(Restatement& restatement) const override;
    void trace(Tracer& tracer) const override;
    void prepare() override;
    void foresee(const std::string& slot, const Value& given) override;
    Inspection inspect() const override;
    Starter starter() const override;

    /// Throws if the robot has no URDF.
    const Mechanism& mechanism() const;
    Mechanism::State state() const;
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
    void set_goal_quaternion(const std::optional<Quat>& turn);
    void set_tool(const PartName& name);
    PartName tool() const;

    void set_transfile(const FileName& name);
    void set_numbered(int joint, const Refs<Actor>& actors);

    Slot<FileName> urdf;
    Slot<Value> motion;
    Slot<std::vector<std::string>> columns;
    Slot<bool> pose_home;  ///< Only for bindings: the joints hold the values.
    Slot<std::optional<Vec3>> chosen_goal;
    Slot<std::optional<Quat>> goal_quaternion;
    Slot<std::optional<PartName>> chosen_tool;
    Slot<double> miss;
    Slot<FileName> transfile;
    std::array<Slot<Refs<Actor>>, most_numbered_joints + 1> numbered;

private:
    /// With a TABLE for its motion, playing either one plays both.
    void keep_time_with_table();
    DataName open(const DataName& data) override;
    void apply() override;
    void make_joints(const Mechanism::State& values);
    void match(std::shared_ptr<TimedTable> table, std::string path);
    Goal goal_for(int link, const Vec3& place, const std::optional<Quat>& turn) const;
    void solve(int link, const Vec3& place, const std::optional<Quat>& turn);
    Bounds travel_of_log() const;
    Bounds travel_of_cues();
    void move_numbered(bool needs_all) const;
    void prepare_numbered() const;

    std::shared_ptr<const Mechanism> mechanism_;
    std::vector<RobotJoint*> joints_;  ///< One for each link.
    std::shared_ptr<TimedTable> table_;
    std::string table_path_;
    std::shared_ptr<const JointLog> log_;
    std::shared_ptr<const Transfile> transfile_;
    std::vector<Vec3> foreseen_goals_;
};

}  // namespace oscar
