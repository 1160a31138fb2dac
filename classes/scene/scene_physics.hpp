#pragma once

#include "director/object.hpp"

namespace oscar {

class Scene;

/// What a scene needs of its world. The physics liaison has the rest.
class ScenePhysics : public Object {
public:
    static constexpr const char* class_name = "WORLD";

    virtual void begin(Scene& scene) = 0;
    /// From this tick to the next.
    virtual void advance(double seconds) = 0;
    /// Once the next tick's time is set: signals what happened on the way.
    virtual void announce() = 0;
    virtual void end() = 0;
};

}  // namespace oscar
