#pragma once

#include "classes/cast/actor.hpp"
#include "classes/cast/camera.hpp"
#include "classes/cast/light.hpp"

namespace oscar {

/// A renderer as scripts see it. It only chooses what goes into shots; the drawing happens later.
class SceneRenderer : public Object {
public:
    static constexpr const char* class_name = "RENDERER";

    /// The name under which the real renderer is registered.
    virtual const char* backend() const = 0;
    /// With what the command line overrides.
    RenderSettings settings() const;

    Slot<Refs<Actor>> actors;
    Slot<Refs<Camera>> cameras;
    Slot<Refs<Light>> lights;
    Slot<Size> size;
    Slot<Quality> quality{Quality::standard};
    Slot<bool> shadows{true};
};

}  // namespace oscar
