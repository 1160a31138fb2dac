#include "classes/scene/motion_path_tracker.hpp"

#include <bit>

namespace oscar::classes {

namespace {

/// In degrees. Over such a turn, a straight line misses the arc by under 1% of its radius.
constexpr double max_segment_degrees = 15;
constexpr double max_segments = 144;

Quat rotation_from_spin(const Vec3& spin) {
    return spin == Vec3(0) ? Quat(1, 0, 0, 0) : rotation_about(spin, glm::length(spin));
}

/// The rotation vector between orientations that differ in one angle, else 0. `last` is the previous one.
Vec3 spin_between(const Vec3& from, const Vec3& to, const Vec3& last) {
    const Vec3 change = to - from;
    const glm::ivec3 differs(glm::notEqual(change, Vec3(0)));
    if (differs.x + differs.y + differs.z != 1) return Vec3(0);
    // The angles that are applied after the changed one tilt its axis.
    const Vec3 axis = rotation_from_angles({differs.y * to.x, 0, to.z}) * Vec3(differs);
    const double degrees = change.x + change.y + change.z;
    // An angle that a script wraps to one turn jumps, although the actor does not.
    const double wrapped = degrees - std::copysign(360, degrees);
    const bool may_wrap = std::abs(degrees) > 180 && std::max(std::abs(glm::dot(from, Vec3(differs))),
                                                              std::abs(glm::dot(to, Vec3(differs)))) <= 360;
    return axis *
           (may_wrap && std::abs(wrapped - glm::dot(last, axis)) < std::abs(wrapped) ? wrapped : degrees);
}

}  // namespace

void MotionPathTracker::start_shot(double time) {
    chain_rotations_ = {};
    paths_.clear();
    if (time == time_) return now_.clear();
    interval_ = time - std::exchange(time_, time);
    before_.swap(now_);
    now_.clear();
}

const MotionPathTracker::State& MotionPathTracker::state_of(const Actor& actor) {
    const auto [entry, is_new] = now_.try_emplace(actor.serial(), State{actor.position(), actor.rotation()});
    State& now = entry->second;
    const auto found = before_.find(actor.serial());
    if (!is_new || found == before_.end() || found->second.rotation == now.rotation) return now;
    const Actor::Rotation& from = found->second.rotation;
    const ActorBody* body = actor.body().get();
    if (from.are_angles_given && now.rotation.are_angles_given) {
        now.spin = spin_between(from.angles, now.rotation.angles, found->second.spin);
    } else if (now.rotation.accumulated_angles != from.accumulated_angles) {
        now.spin = from.quaternion * (now.rotation.accumulated_angles - from.accumulated_angles);
    } else if (body != nullptr) {
        now.spin = body->spin() * interval_;
    } else if (now.rotation.are_angles_given) {
        now.spin = spin_between(from.angles, now.rotation.angles, Vec3(0));
    }
    return now;
}

MotionPathTracker::ChainRotation MotionPathTracker::chain_rotation_of(const Actor& actor) {
    return chain_rotations_.of(actor, {}, [&](const Actor& one, ChainRotation sum) {
        ++sum.actors;
        sum.is_drawn_elsewhere = sum.is_drawn_elsewhere || one.drawn_transform;
        const State& now = state_of(one);
        const auto before = before_.find(one.serial());
        if (before == before_.end() || before->second.rotation == now.rotation) return sum;
        sum.degrees += std::max(
            glm::length(now.spin),
            glm::degrees(radians_between(before->second.rotation.quaternion, now.rotation.quaternion)));
        return sum;
    });
}

std::vector<Mat4> MotionPathTracker::path_of(const Actor& actor, int segments) {
    return paths_[segments].of(
        actor, std::vector(segments - 1, Mat4(1)), [&](const Actor& one, std::vector<Mat4> path) {
            const State& now = state_of(one);
            const auto found = before_.find(one.serial());
            const State& before = found != before_.end() ? found->second : now;
            // Any rotation that the spin does not explain is added along the shortest arc.
            const Quat residual = now.rotation.quaternion *
                                  glm::conjugate(rotation_from_spin(now.spin) * before.rotation.quaternion);
            for (int segment = 1; segment < segments; ++segment) {
                const double fraction = static_cast<double>(segment) / segments;
                const Quat turn = slerp(Quat(1, 0, 0, 0), residual, fraction) *
                                  rotation_from_spin(now.spin * fraction) * before.rotation.quaternion;
                path[segment - 1] *=
                    one.local_transform(glm::mix(before.position, now.position, fraction), turn);
            }
            return path;
        });
}

void MotionPathTracker::add_motion_paths(const Actor& actor, std::span<Instance> instances) {
    constexpr int long_chain = 16;
    if (instances.empty()) return;
    const ChainRotation chain_rotation = chain_rotation_of(actor);
    if (!(chain_rotation.degrees > max_segment_degrees) || chain_rotation.is_drawn_elsewhere) return;
    const Mat4 world_to_local = glm::inverse(actor.world_transform());
    if (!std::isfinite(glm::determinant(world_to_local))) return;
    auto segments = static_cast<unsigned>(
        std::min(std::ceil(chain_rotation.degrees / max_segment_degrees), max_segments));
    // Each distinct count of segments costs a walk down the chain, so a long chain uses powers of two.
    if (chain_rotation.actors > long_chain)
        segments = std::min(std::bit_ceil(segments), static_cast<unsigned>(max_segments));
    for (Instance& instance : instances) instance.motion_path.clear();
    for (const Mat4& world_at_step : path_of(actor, static_cast<int>(segments))) {
        for (Instance& instance : instances)
            instance.motion_path.push_back(world_at_step * world_to_local * instance.transform);
    }
}

}  // namespace oscar::classes
