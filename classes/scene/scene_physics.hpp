#pragma once

// The interface between a scene and its WORLD. The physics liaison implements it.

#include "director/object.hpp"

namespace oscar::classes {

class Scene;

class ScenePhysics : public Object {
public:
    static constexpr const char* class_name = "WORLD";

    virtual void begin(Scene& scene) = 0;
    /// Steps the simulation from this tick to the next.
    virtual void advance(double seconds) = 0;
    /// Called once the next tick's time is set, to signal the events of the step.
    virtual void announce() = 0;
    virtual void end() = 0;
};

}  // namespace oscar::classes
