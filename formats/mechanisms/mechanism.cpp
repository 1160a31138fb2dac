#include "formats/mechanisms/mechanism.hpp"

#include <algorithm>

namespace oscar::formats {

std::vector<double> pose_to_values(const Pose& pose) {
    const auto& [position, rotation] = pose;
    return {position.x, position.y, position.z, rotation.w, rotation.x, rotation.y, rotation.z};
}

Mechanism::State Mechanism::rest_state() const {
    State state;
    for (const Link& link : links) {
        const JointType type = link.joint.type;
        state.push_back(type == JointType::floating ? pose_to_values({})
                                                    : std::vector<double>(type == JointType::planar ? 3 : 1));
    }
    return state;
}

double Mechanism::joint_value(int link, const State& state) const {
    const Joint& joint = links[link].joint;
    return joint.leader < 0 ? state[link][0] : state[joint.leader][0] * joint.multiplier + joint.offset;
}

Pose Mechanism::local_pose(int link, const State& state) const {
    const int leader = links[link].joint.leader;
    return local_pose(link, state[leader < 0 ? link : leader]);
}

Pose Mechanism::local_pose(int link, std::span<const double> values) const {
    const Joint& joint = links[link].joint;
    const double value = values[0] * joint.multiplier + joint.offset;
    Pose motion;
    if (joint.is_rotational()) motion.rotation = glm::angleAxis(value, joint.axis);
    if (joint.type == JointType::prismatic) motion.position = joint.axis * value;
    if (joint.type == JointType::planar)
        motion = {base::rotation_between({0, 0, 1}, joint.axis) * Vec3(values[0], values[1], 0),
                  glm::angleAxis(values[2], joint.axis)};
    if (joint.type == JointType::floating)
        motion = {{values[0], values[1], values[2]},
                  glm::normalize(Quat(values[3], values[4], values[5], values[6]))};
    return joint.origin * motion;
}

int Mechanism::trunk() const {
    std::vector<int> child_counts(links.size());
    for (const Link& link : links) {
        if (link.parent >= 0) ++child_counts[link.parent];
    }
    int last = 0;
    bool travels = false;
    // Links come after their parents, so those of an unbranched chain from the root are the first.
    for (; child_counts[last] == 1 && links[last].visuals.empty(); ++last) {
        const JointType type = links[last + 1].joint.type;
        travels = travels || type >= JointType::prismatic;
    }
    return travels ? last : 0;
}

Pose Mechanism::pose_in_base(int link, const State& state) const {
    Pose pose;
    for (; link >= 0; link = links[link].parent) pose = local_pose(link, state) * pose;
    return pose;
}

std::vector<Pose> Mechanism::local_poses(const State& state) const {
    std::vector<Pose> poses(links.size());
    for (int link = 0; link < std::ssize(links); ++link) poses[link] = local_pose(link, state);
    return poses;
}

int Mechanism::link_of_joint(const std::string& name) const {
    const auto found = links_by_joint.find(name);
    return found != links_by_joint.end() ? found->second : -1;
}

std::vector<int> Mechanism::driven_links() const {
    std::vector<int> result = joints;
    std::erase_if(result, [&](int link) {
        return !links[link].joint.has_one_value() || links[link].joint.leader >= 0;
    });
    return result;
}

}  // namespace oscar::formats
