#include <fmt/core.h>

#include <set>

#include "base/notices.hpp"
#include "classes/data/foresight.hpp"
#include "director/native/class_builder.hpp"
#include "formats/detection/file_kind.hpp"
#include "liaisons/mechanisms/robot.hpp"

// What moves a robot other than a log: its joints, a goal, and a transfile.

namespace oscar::liaisons {
namespace {

Vec3 target_position(const Value& target, const char* selector) {
    if (const auto actor = Convert<classes::Actor*>::from(target)) {
        const classes::Actor& located = (*actor)->located_by();
        return transform_point(located.world_transform(), located.origin());
    }
    if (const auto point = Convert<Vec3>::from(target)) return *point;
    throw wrong_type(selector, "a point or an actor", target);
}

/// When each joint is furthest along each axis, either way.
std::vector<double> times_of_extremes(const formats::Transfile& motion, const Range& played) {
    std::set<double> times;
    for (const auto& [joint, track] : motion.joints) {
        const auto first = track.positions.begin() +
                           (std::ranges::lower_bound(track.times, played.low) - track.times.begin());
        const auto last = track.positions.begin() +
                          (std::ranges::upper_bound(track.times, played.high) - track.times.begin());
        for (int axis = 0; axis < 3 && first != last; ++axis) {
            const auto [low, high] =
                std::ranges::minmax_element(first, last, {}, [&](const Vec3& at) { return at[axis]; });
            times.insert(
                {track.times[low - track.positions.begin()], track.times[high - track.positions.begin()]});
        }
    }
    return {times.begin(), times.end()};
}

}  // namespace

const formats::Mechanism::Joint& RobotJoint::definition() const {
    if (robot == nullptr)
        throw Error("a ROBOT_JOINT comes from a robot").hint("ask for it, as in `[arm joint: \"elbow\"]`");
    return robot->mechanism().links[link].joint;
}

std::string RobotJoint::description() const {
    return robot != nullptr && !is_deleted()
               ? fmt::format("the joint \"{}\" of {}", definition().name, robot->description())
               : Object::description();
}

void RobotJoint::trace(Tracer& tracer) const {
    Object::trace(tracer);
    tracer.mark(robot);
}

Value RobotJoint::get() const {
    if (robot == nullptr || is_deleted()) return {};
    if (definition().leader >= 0) return robot->mechanism().joint_value(link, robot->state());
    if (definition().type == formats::Mechanism::JointType::floating) {
        const std::vector<double>& v = values();
        const Vec3 angles = glm::eulerAngles(glm::normalize(Quat(v[3], v[4], v[5], v[6])));
        return director().heap.list({v[0], v[1], v[2], angles.x, angles.y, angles.z});
    }
    return values().size() == 1 ? Value(values()[0]) : to_value(director().heap, values());
}

void RobotJoint::set(const Value& given) {
    using enum formats::Mechanism::JointType;
    const formats::Mechanism::Joint& own = definition();
    if (own.type == fixed) throw Error(description() + " is fixed");
    if (own.leader >= 0)
        throw Error(
            fmt::format("{} mimics \"{}\"", description(), robot->mechanism().links[own.leader].joint.name))
            .hint("set that one");
    auto numbers = Convert<std::vector<double>>::from(given).value_or(std::vector<double>());
    if (own.type == floating && (numbers.size() == 3 || numbers.size() == 6)) {
        numbers.resize(6);
        numbers = formats::pose_to_values(
            {{numbers[0], numbers[1], numbers[2]}, Quat(Vec3(numbers[3], numbers[4], numbers[5]))});
    }
    if (numbers.size() != (own.type == floating ? 7U : (own.type == planar ? 3U : 1U)))
        throw wrong_type(
            description(),
            own.has_one_value()
                ? "a number"
                : (own.type == planar ? "(x, y, angle)"
                                      : "(x, y, z, roll, pitch, yaw) or (x, y, z, qw, qx, qy, qz)"),
            given);
    const double tolerance = 0.02 * (own.limits.high - own.limits.low);
    if (!own.limits.empty() &&
        (numbers[0] < own.limits.low - tolerance || numbers[0] > own.limits.high + tolerance)) {
        director().warn(
            Diagnostic(fmt::format("{} is set beyond its limits of {:.4g} to {:.4g}", description(),
                                   own.limits.low, own.limits.high))
                .hint(own.is_rotational() ? "a URDF's angles are in radians: `radians(30)` converts" : ""),
            director().current_span());
    }
    robot->set_values(link, std::move(numbers));
}

void RobotJoint::expect_value(const std::string& /*slot*/, const Value& given) {
    if (const auto number = Convert<double>::from(given)) foreseen.add(*number);
}

classes::PartName Robot::tool() const {
    if (const auto& chosen = chosen_tool()) return *chosen;
    for (const char* tool_name : {"tool", "tool0", "tcp", "ee_link"}) {
        if (std::ranges::count(mechanism().links, tool_name, &formats::Mechanism::Link::name) > 0)
            return {tool_name};
    }
    // Links are listed from the root outwards, so take the last of those that have the most joints above
    // them.
    std::vector<int> joints_before;
    for (const formats::Mechanism::Link& one : mechanism().links)
        joints_before.push_back(one.parent < 0
                                    ? 0
                                    : joints_before[one.parent] +
                                          (one.joint.has_one_value() && one.joint.leader < 0 ? 1 : 0));
    return {
        mechanism_
            ->links[joints_before.rend() - std::max_element(joints_before.rbegin(), joints_before.rend()) - 1]
            .name};
}

void Robot::set_tool(const classes::PartName& name) {
    link_index(name.text);
    chosen_tool.set(name);
}

formats::IkGoal Robot::goal_for(int link, const Vec3& position, const std::optional<Quat>& rotation) const {
    formats::IkGoal wanted{link, transform_point(glm::inverse(base().world_transform()), position), rotation};
    if (!std::isfinite(glm::length(wanted.position)))
        throw Error(description() + " has a scale of 0, so it cannot reach anywhere");
    Quat base_rotation(1, 0, 0, 0);
    for (const classes::Actor* one : base().ancestry()) base_rotation = one->quaternion() * base_rotation;
    if (rotation) wanted.rotation = glm::conjugate(base_rotation) * *rotation;
    return wanted;
}

void Robot::solve(int link, const Vec3& position, const std::optional<Quat>& rotation) {
    formats::Mechanism::State values = state();
    const bool has_reached = formats::solve_ik(*mechanism_, goal_for(link, position, rotation), values);
    for (const int driven : mechanism_->driven_links()) set_values(driven, values[driven]);
    miss.set(has_reached
                 ? 0
                 : glm::distance(position, transform_point(base().world_transform(),
                                                           mechanism_->pose_in_base(link, values).position)));
    if (has_reached) return;
    director().warn(
        Diagnostic(fmt::format("the link \"{}\" of {} cannot reach its goal, and comes as near as it can",
                               mechanism_->links[link].name, description()))
            .hint("`miss?` says how far off it is"),
        made_at());
}

void Robot::reach(const Value& argument) {
    const auto* given = resolved(argument).as<List>();
    if (given == nullptr || given->items.size() < 2 || given->items.size() > 3 ||
        !given->items[0].is(Type::text))
        throw wrong_type("`reach:`", "(link, target) or (link, target, quaternion)", argument);
    const std::optional<Quat> rotation = given->items.size() == 3
                                             ? std::optional(from_value<Quat>(given->items[2], "`reach:`"))
                                             : std::nullopt;
    solve(link_index(to_text(given->items[0])), target_position(given->items[1], "`reach:`"), rotation);
}

Vec3 Robot::goal() const {
    chosen_goal.observe();
    return link(tool())->world_transform()[3];
}

void Robot::set_goal(const Value& target) {
    const Vec3 position = target_position(target, "`goal=`");
    chosen_goal.set(position);
    solve(link_index(tool().text), position, goal_quaternion());
}

void Robot::set_goal_quaternion(const std::optional<Quat>& rotation) {
    goal_quaternion.set(rotation);
    if (const std::optional<Vec3> position = chosen_goal())
        solve(link_index(tool().text), *position, rotation);
}

void Robot::set_transfile(const FileName& name) {
    if (mechanism_)
        throw Error(description() + " has a URDF file, so its motion is a table")
            .hint("give it as `motion=`");
    formats::refuse_other_kinds(name.path, "TABLE");
    transfile_ = std::make_shared<const formats::Transfile>(
        formats::Transfile::read(formats::DataFile(name.path, true), director().notices));
    transfile.set(name);
    on_file_opened(false);
}

void Robot::set_numbered(int joint, const Refs<classes::Actor>& actors) {
    numbered.at(joint).set(actors);
    if (transfile_) move_numbered(false);
}

void Robot::move_numbered(bool needs_all) const {
    const double when = interpolate() ? shown_time() : known_times()[moment().step];
    for (const auto& [joint, track] : transfile_->joints) {
        if (joint > max_numbered_joints) continue;
        try {
            const auto [position, angles] = track.at(when);
            for (classes::Actor* actor : numbered.at(joint)().get()) {
                actor->position.set(position);
                actor->set_orientation(angles);
                if (at_end.is_set()) actor->visible.set(!is_hidden());
            }
        } catch (const Error& error) {
            // An actor may be made later.
            if (needs_all || error.kind != Error::Kind::unknown_name) throw;
        }
    }
}

void Robot::prepare_numbered() {
    move_numbered(true);
    for (int joint = 0; joint <= max_numbered_joints; ++joint) {
        if (numbered.at(joint).is_set() && !transfile_->joints.contains(joint))
            director().warn(Diagnostic(fmt::format("`{}` has no rows for `joint_{}=` of {}",
                                                   transfile().typed, joint, description())),
                            made_at());
    }
    for (const auto& [joint, track] : transfile_->joints) {
        if (joint > max_numbered_joints || !numbered.at(joint).is_set()) {
            director().warn(Diagnostic(fmt::format("`{0}` moves joint {1}, but {2} has no `joint_{1}=`",
                                                   transfile().typed, joint, description())),
                            made_at());
        }
    }
    if (will_move())
        classes::foresee_motion(*this, played_times(), times_of_extremes(*transfile_, played_times()));
}

}  // namespace oscar::liaisons
