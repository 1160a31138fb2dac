#pragma once

// RENDERER, as scripts see it. It only chooses what goes into shots; the drawing happens later.

#include "classes/cast/actor.hpp"
#include "classes/scene/light_source.hpp"
#include "classes/scene/scene_camera.hpp"

namespace oscar::classes {

class SceneRenderer : public Object {
public:
    static constexpr const char* class_name = "RENDERER";

    /// The name under which the real renderer is registered.
    virtual const char* backend() const = 0;
    /// The slots' settings, with the command line's overrides applied.
    virtual RenderSettings settings() const;
    /// Where it writes the scene for another program. Empty if it does not.
    virtual std::string scene_file() const { return ""; }

    Slot<Refs<Actor>> actors;
    Slot<Refs<SceneCamera>> cameras;
    Slot<Refs<LightSource>> lights;
    Slot<Size> size;
    Slot<Quality> quality{Quality::standard};
    Slot<bool> shadows{true};
    Slot<double> exposure;
    Slot<double> outline;
    Slot<Color> outline_color{RenderSettings().outline_color};
    Slot<int> samples{RenderSettings().samples};
    Slot<double> noise{RenderSettings().noise};
    Slot<int> bounces{RenderSettings().bounces};
    Slot<bool> denoise{true};
};

}  // namespace oscar::classes
