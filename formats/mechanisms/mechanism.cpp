#include "formats/mechanisms/mechanism.hpp"

#include <algorithm>

namespace oscar {

std::vector<double> values_of(const Pose& pose) {
    const auto& [place, turn] = pose;
    return {place.x, place.y, place.z, turn.w, turn.x, turn.y, turn.z};
}

Mechanism::State Mechanism::rest() const {
    State state;
    for (const Link& link : links) {
        const Freedom freedom = link.joint.freedom;
        state.push_back(freedom == Freedom::floating
                            ? values_of({})
                            : std::vector<double>(freedom == Freedom::planar ? 3 : 1));
    }
    return state;
}

double Mechanism::value_of(int link, const State& state) const {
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
    Pose moved;
    if (joint.turns()) moved.rotation = glm::angleAxis(value, joint.axis);
    if (joint.freedom == Freedom::prismatic) moved.position = joint.axis * value;
    if (joint.freedom == Freedom::planar)
        moved = {rotation_between({0, 0, 1}, joint.axis) * Vec3(values[0], values[1], 0),
                 glm::angleAxis(values[2], joint.axis)};
    if (joint.freedom == Freedom::floating)
        moved = {{values[0], values[1], values[2]},
                 glm::normalize(Quat(values[3], values[4], values[5], values[6]))};
    return joint.origin * moved;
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

std::vector<int> Mechanism::driven() const {
    std::vector<int> own = joints;
    std::erase_if(
        own, [&](int link) { return !links[link].joint.has_one_value() || links[link].joint.leader >= 0; });
    return own;
}

}  // namespace oscar
