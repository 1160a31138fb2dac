#include <fmt/core.h>

#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "liaisons/mechanisms/robot.hpp"

namespace oscar::liaisons {
namespace {

void declare_numbered_joints(Director& director, Class& robots) {
    using Actors = Refs<classes::Actor>;
    for (int joint = 0; joint <= Robot::max_numbered_joints; ++joint) {
        const std::string name = fmt::format("joint_{}", joint);
        const auto own = [joint](Object& object) -> Slot<Actors>& {
            return static_cast<Robot&>(object).numbered.at(joint);
        };
        robots.add_slot(
            director.symbols.intern(name),
            {.name = name,
             .type = Convert<Actors>::type(),
             .help = "What joint 1 of the `transfile` moves. The same goes for `joint_0` to `joint_99`.",
             .is_listed = joint == 1,
             .has_setter = true,
             .read = [own](Object& object) { return to_value(object.director().heap, own(object)()); },
             .write =
                 [joint, what = "`" + name + "=`"](Object& object, const Value& value) {
                     static_cast<Robot&>(object).set_numbered(joint, from_value<Actors>(value, what));
                 },
             .normalise = [](Heap& /*heap*/, const Value& value) { return value; },
             .storage = own,
             .trace =
                 [joint](const Object& object, Tracer& tracer) {
                     static_cast<const Robot&>(object).numbered.at(joint).trace(tracer);
                 }});
    }
}

double miss_of(Robot& robot) {
    return robot.miss();
}
formats::Mechanism::JointType type_of(RobotJoint& joint) {
    return joint.definition().type;
}
std::optional<Range> limits_of(RobotJoint& joint) {
    return joint.definition().limits.empty() ? std::nullopt : std::optional(joint.definition().limits);
}

}  // namespace

void declare_robot(Director& director) {
    using R = Robot;
    constexpr const char* own_units = "radians or metres";
    Class& robots =
        ClassBuilder<R>(director, "RIG",
                        "A robot from a URDF file, or actors that a file of joint positions moves.")
            .slot("file", &R::urdf, &R::urdf, &R::set_urdf, "Its URDF file.")
            .slot("motion", &R::motion, &R::motion, &R::set_motion,
                  "A table whose columns are named after its joints: a file, a pipe, an ANALYST or a TABLE.")
            .slot("columns", &R::columns, &R::columns, &R::set_columns,
                  "If the names differ: the column for each joint of `pose`, or \"\" for none.")
            .slot("pose", &R::pose_home, &R::pose, &R::set_pose,
                  "The values of all joints that have one of their own, in the file's order.", {own_units})
            .slot("tool", &R::chosen_tool, &R::tool, &R::set_tool,
                  "The link that `goal` moves. Unless set, one with a usual name such as tool0, or else the "
                  "end of the longest chain.")
            .slot("goal", &R::chosen_goal, &R::goal, &R::set_goal,
                  "Where the tool is, in the world. Setting it, to a point or an actor, moves the joints.")
            .slot("goal_quaternion", &R::goal_quaternion, &R::goal_quaternion, &R::set_goal_quaternion,
                  "How the tool must be turned at its goal. With nil, any way.", {.blend = Blend::quaternion})
            .slot("transfile", &R::transfile, &R::transfile, &R::set_transfile,
                  "In place of `file`: rows of `time joint x y z rx ry rz`.")
            .method("joint: (name, value)", &R::joint,
                    "Sets a joint, in radians or metres. With only a name, gives its ROBOT_JOINT.")
            .gives_part()
            .method("joints?", &R::joint_names, "The names of those that move, in the file's order.")
            .method("reach: (link, target)", &R::reach,
                    "Moves the joints so that a link comes to a point or an actor. A quaternion may follow.")
            .method("miss?", &miss_of, "How far from its target the last `reach:` or `goal=` had to stop.")
            .built();
    declare_numbered_joints(director, robots);
    ClassBuilder<RobotJoint>(director, "OBJECT",
                             "A joint of a ROBOT, for cues and bindings to drive. It stands for its value.")
        .slot("value", &RobotJoint::values, &RobotJoint::get, &RobotJoint::set,
              "One number; (x, y, angle) if it is planar; (x, y, z, roll, pitch, yaw) if it floats.",
              {own_units})
        .method("type?", &type_of, "As the URDF file names it.")
        .method("limits?", &limits_of, "(low, high), or nil.");
    std::vector<std::string> numbered;
    for (int joint = 0; joint <= R::max_numbered_joints; ++joint)
        numbered.push_back(fmt::format("joint_{}", joint));
    IdleRules<R>(director)
        .only_with(std::move(numbered), {"transfile"})
        .only_with({"columns"}, {"motion"})
        .only_if(
            {"goal_quaternion"}, [](R& robot) { return robot.chosen_goal.is_set(); }, "it has no `goal=`")
        .only_if(
            {"position", "orientation", "quaternion", "scale", "parent", "color", "opacity", "material",
             "all_layers", "visible"},
            [](R& robot) { return !robot.transfile.is_set(); },
            "with a `transfile=` it only moves other actors", "set it on those");
}

}  // namespace oscar::liaisons
