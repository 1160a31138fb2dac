#pragma once

// RENDERER, as scripts see it. It only chooses what goes into shots; the drawing happens later. A
// script's own renderer has a `draw:` method, and writes text; see text_writer.hpp.

#include "classes/cast/actor.hpp"
#include "classes/scene/light_source.hpp"
#include "classes/scene/scene_camera.hpp"

namespace oscar::classes {

class SceneRenderer : public Object {
public:
    static constexpr const char* class_name = "RENDERER";

    /// The name under which the real renderer is registered.
    virtual const char* backend() const { return "RAYTRACER"; }
    /// The slots' settings, with the command line's overrides applied.
    virtual RenderSettings settings() const;
    /// Where it writes the scene for another program. Empty if it does not.
    virtual std::string scene_file() const { return ""; }
    /// Its `file` as a `NamePattern`, or "" if it has none. Throws if it may not write.
    std::string file_pattern() const;
    virtual void set_file(const std::optional<FutureFileName>& name);
    bool has_method(const char* selector) const;
    /// Whether the script has given it a `draw:`.
    bool is_scripted() const { return has_method("draw:"); }
    /// Whether, as a further renderer of its scene, it needs a layer in the shots.
    bool needs_layer() const { return actors.is_set() && !is_scripted(); }

    Slot<std::optional<FutureFileName>> file;
    Slot<Refs<Actor>> actors;
    Slot<Refs<SceneCamera>> cameras;
    Slot<Refs<LightSource>> lights;
    Slot<Size> size;
    Slot<Quality> quality{Quality::standard};
    Slot<bool> shadows{true};
    Slot<double> exposure;
    Slot<double> outline;
    Slot<Color> outline_color{RenderSettings().outline_color};
    Slot<double> depth_cue{RenderSettings().depth_cue};
    Slot<int> samples{RenderSettings().samples};
    Slot<double> noise{RenderSettings().noise};
    Slot<int> bounces{RenderSettings().bounces};
    Slot<bool> denoise{true};
};

}  // namespace oscar::classes
