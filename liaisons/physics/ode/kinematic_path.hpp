#pragma once

// The way of a body that is moved through given poses.

#include <span>
#include <vector>

#include "liaisons/physics/ode/motion.hpp"

namespace oscar::liaisons {

class KinematicPath {
public:
    /// The poses take equal parts of `times`. `centre` is the body's centre of mass, in its own axes.
    KinematicPath(Pose start, std::span<const Pose> poses, const Vec3& centre, const Range& times);

    /// Beyond its end the path goes on as it did, since the last step of a tick may end there.
    BodyState state_at(double time) const;
    /// With the mean velocity over the coming step, which is what carries a load along.
    BodyState state_for_step(double time, double step) const;

private:
    struct Stretch {
        BodyState start;  ///< With the mean velocity.
        Motion gain;      ///< The change in velocity from its start to its end.
    };

    /// The least change in velocity between the stretches around this one, so that corners do not overshoot.
    Vec3 gain_in(std::size_t index, Vec3 Motion::* part) const;

    double start_time_;
    double seconds_each_;
    std::vector<Stretch> stretches_;
};

}  // namespace oscar::liaisons
