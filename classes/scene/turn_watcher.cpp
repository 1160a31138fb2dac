#include "classes/scene/turn_watcher.hpp"

#include <bit>

namespace oscar {

namespace {

/// In degrees. Over such a turn, a straight line misses the arc by under 1% of its radius.
constexpr double longest_leg = 15;
constexpr double most_legs = 144;

Quat turn_by(const Vec3& spin) {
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

void TurnWatcher::start_shot(double time) {
    turnings_ = {};
    ways_.clear();
    if (time == time_) return now_.clear();
    interval_ = time - std::exchange(time_, time);
    before_.swap(now_);
    now_.clear();
}

const TurnWatcher::State& TurnWatcher::state_of(const Actor& actor) {
    const auto [entry, is_new] = now_.try_emplace(actor.serial(), State{actor.position(), actor.rotation()});
    State& now = entry->second;
    const auto found = before_.find(actor.serial());
    if (!is_new || found == before_.end() || found->second.rotation == now.rotation) return now;
    const Actor::Rotation& from = found->second.rotation;
    const ActorBody* body = actor.body().get();
    if (from.are_angles_given && now.rotation.are_angles_given) {
        now.spin = spin_between(from.angles, now.rotation.angles, found->second.spin);
    } else if (now.rotation.turned != from.turned) {
        now.spin = from.quaternion * (now.rotation.turned - from.turned);
    } else if (body != nullptr) {
        now.spin = body->spin() * interval_;
    } else if (now.rotation.are_angles_given) {
        now.spin = spin_between(from.angles, now.rotation.angles, Vec3(0));
    }
    return now;
}

TurnWatcher::Turning TurnWatcher::turning_of(const Actor& actor) {
    return turnings_.of(actor, {}, [&](const Actor& one, Turning sum) {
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

std::vector<Mat4> TurnWatcher::way_of(const Actor& actor, int legs) {
    return ways_[legs].of(
        actor, std::vector(legs - 1, Mat4(1)), [&](const Actor& one, std::vector<Mat4> way) {
            const State& now = state_of(one);
            const auto found = before_.find(one.serial());
            const State& before = found != before_.end() ? found->second : now;
            // Any rotation that the spin does not explain is added along the shortest arc.
            const Quat rest =
                now.rotation.quaternion * glm::conjugate(turn_by(now.spin) * before.rotation.quaternion);
            for (int leg = 1; leg < legs; ++leg) {
                const double share = static_cast<double>(leg) / legs;
                const Quat turn = slerp(Quat(1, 0, 0, 0), rest, share) * turn_by(now.spin * share) *
                                  before.rotation.quaternion;
                way[leg - 1] *= one.local_transform(glm::mix(before.position, now.position, share), turn);
            }
            return way;
        });
}

void TurnWatcher::add_ways(const Actor& actor, std::span<Instance> instances) {
    constexpr int long_chain = 16;
    if (instances.empty()) return;
    const Turning turning = turning_of(actor);
    if (!(turning.degrees > longest_leg) || turning.is_drawn_elsewhere) return;
    const Mat4 undo = glm::inverse(actor.world_transform());
    if (!std::isfinite(glm::determinant(undo))) return;
    auto legs = static_cast<unsigned>(std::min(std::ceil(turning.degrees / longest_leg), most_legs));
    // Each distinct count of segments costs a walk down the chain, so a long chain uses powers of two.
    if (turning.actors > long_chain) legs = std::min(std::bit_ceil(legs), static_cast<unsigned>(most_legs));
    for (Instance& instance : instances) instance.way.clear();
    for (const Mat4& then : way_of(actor, static_cast<int>(legs))) {
        for (Instance& instance : instances) instance.way.push_back(then * undo * instance.transform);
    }
}

}  // namespace oscar
