#pragma once

// The interface between a scene and its WORLD. The physics liaison implements it.

#include <functional>
#include <vector>

#include "director/object.hpp"

namespace oscar::classes {

class Scene;

/// Moments between two ticks that the film needs to see.
struct Stops {
    std::vector<double> fractions;  ///< Of the tick: ascending, above 0 and below 1.
    std::function<void(double fraction)> look;
};

class ScenePhysics : public Object {
public:
    static constexpr const char* class_name = "WORLD";

    virtual void begin(Scene& scene) = 0;
    /// Steps the simulation from this tick to the next. At each stop, the slots of the world and of all that
    /// it moves show that moment while `look` is called. Stops change nothing of what follows.
    virtual void advance(double seconds, const Stops& stops) = 0;
    /// Called once the next tick's time is set, to signal the events of the step.
    virtual void announce() = 0;
    virtual void end() = 0;
};

}  // namespace oscar::classes
