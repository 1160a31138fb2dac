#pragma once

// Where bindings and cues will take kinematic bodies within a tick, so that they keep to their curves.

#include <functional>
#include <map>

#include "classes/cast/actor.hpp"
#include "liaisons/physics/body.hpp"

namespace oscar::liaisons {

/// An actor's poses in the world at even times, from the start of a tick to its end.
using KinematicCourse = std::vector<Pose>;
/// By the actors' serials.
using KinematicCourses = std::map<std::uint64_t, KinematicCourse>;

/// `show_moment` goes on to a fraction of the tick, and is taken back. A jump is spread over the tick. There
/// is no course for an actor that stays still, and none at all if a binding fails between ticks.
KinematicCourses courses_of(const std::vector<const classes::Actor*>& actors, int legs,
                            const std::function<void(double)>& show_moment);

/// The course's poses after its first, bent to fit other ends. That makes up for whatever else has moved the
/// actor.
std::vector<Pose> poses_between(const Pose& start, const Pose& end, const KinematicCourse& course);

}  // namespace oscar::liaisons
