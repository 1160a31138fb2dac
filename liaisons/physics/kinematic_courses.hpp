#pragma once

// Where bindings will take kinematic bodies within a tick, so that they keep to a curve and do not lag.

#include <functional>
#include <map>

#include "classes/cast/actor.hpp"
#include "liaisons/physics/body.hpp"

namespace oscar::liaisons {

/// An actor's poses in the world at even times, from the start of a tick to its end.
using KinematicCourse = std::vector<Pose>;

/// By the actors' serials. `show_clocks` sets the clocks to a fraction of the tick, and is taken back. A jump
/// is spread over the tick. There is no course where no clock moves the body, or a binding fails between
/// ticks.
std::map<std::uint64_t, KinematicCourse> kinematic_courses(const std::vector<Body*>& bodies, int legs,
                                                           const std::function<void(double)>& show_clocks);

/// The course's poses after its first, bent so that it sets out from `start`. That makes up for whatever
/// else has moved the actor since the last tick.
std::vector<Pose> poses_from(const Pose& start, const KinematicCourse& course);

}  // namespace oscar::liaisons
