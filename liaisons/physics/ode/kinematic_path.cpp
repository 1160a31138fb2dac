#include "liaisons/physics/ode/kinematic_path.hpp"

#include <algorithm>

namespace oscar::liaisons {

KinematicPath::KinematicPath(Pose start, std::span<const Pose> poses, const Vec3& centre, const Range& times)
    : start_time_(times.low), seconds_each_((times.high - times.low) / static_cast<double>(poses.size())) {
    for (const Pose& next : poses) {
        const Motion mean{(next * centre - start * centre) / seconds_each_,
                          rotation_vector_between(start.rotation, next.rotation) / seconds_each_};
        stretches_.push_back({{start * centre, start.rotation, mean}});
        start = next;
    }
    for (std::size_t i = 0; i < stretches_.size(); ++i)
        stretches_[i].gain = {gain_in(i, &Motion::velocity), gain_in(i, &Motion::angular_velocity)};
}

Vec3 KinematicPath::gain_in(std::size_t index, Vec3 Motion::* part) const {
    constexpr std::size_t window = 4;
    if (stretches_.size() < window) return Vec3(0);
    const std::size_t first = std::min(std::max<std::size_t>(index, 1) - 1, stretches_.size() - window);
    const auto change_at = [&](std::size_t i) {
        return stretches_[i + 1].start.motion.*part - stretches_[i].start.motion.*part;
    };
    Vec3 least = change_at(first);
    for (std::size_t i = first + 1; i + 1 < first + window; ++i) {
        const Vec3 change = change_at(i);
        if (glm::dot(change, least) <= 0) return Vec3(0);
        if (glm::length(change) < glm::length(least)) least = change;
    }
    return least;
}

BodyState KinematicPath::state_at(double time) const {
    const double passed = (time - start_time_) / seconds_each_;
    const double index =
        std::clamp(std::floor(passed + 1e-6), 0.0, static_cast<double>(stretches_.size() - 1));
    const auto& [start, gain] = stretches_[static_cast<std::size_t>(index)];
    const double part = passed - index;
    const auto velocity_at = [mean = start.motion, change = gain](double from_middle) {
        return Motion{mean.velocity + from_middle * change.velocity,
                      mean.angular_velocity + from_middle * change.angular_velocity};
    };
    const Motion so_far = velocity_at(part / 2 - 0.5);
    const double seconds = part * seconds_each_;
    return {start.centre + seconds * so_far.velocity,
            rotated(start.rotation, seconds * so_far.angular_velocity), velocity_at(part - 0.5)};
}

BodyState KinematicPath::state_for_step(double time, double step) const {
    BodyState now = state_at(time);
    if (stretches_.size() == 1) return now;
    const BodyState later = state_at(time + step);
    now.motion = {(later.centre - now.centre) / step,
                  rotation_vector_between(now.rotation, later.rotation) / step};
    return now;
}

}  // namespace oscar::liaisons
