#include <fmt/core.h>

#include "classes/scene/backdrop.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "classes/scene/take.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "stage/film_settings.hpp"

// What scripts see of a SCENE: its slots, and their setters. scene.cpp plays it.

namespace oscar::classes {
namespace {

void forbid_while_running(const Scene& scene, const char* slot) {
    if (Scene::running(scene.director()) == &scene)
        throw Error(fmt::format("`{}` cannot change while the scene runs", slot));
}

double time_of(Scene& scene) {
    return scene.time();
}

int frame_of(Scene& scene) {
    return scene.frame();
}

}  // namespace

void Scene::set_fps(double rate) {
    forbid_while_running(*this, "fps");
    if (rate > max_fps) {
        throw Error("a scene may have 240 frames a second at most")
            .hint("`resolution` is a second name for `fps`; for pixels, give the renderer a `size=`");
    }
    fps.set(rate);
}

void Scene::set_background_image(const std::optional<FileName>& name) {
    if (name) open_backdrop(director(), *name);
    background_image.set(name);
}

void Scene::set_ticks_per_frame(int ticks) {
    forbid_while_running(*this, "ticks_per_frame");
    ticks_per_frame.set(ticks);
}

void Scene::set_world(const Ref<ScenePhysics>& chosen) {
    forbid_while_running(*this, "world");
    world.set(chosen);
    if (!chosen.is_unresolved() && chosen.get() != nullptr) director().release(*chosen.get());
}

void Scene::set_duration(std::optional<double> seconds) {
    forbid_while_running(*this, "duration");
    duration.set(seconds);
}

void declare_scene(Director& director) {
    ClassBuilder<Scene> scene(
        director, "OBJECT",
        "A stretch of film. `start!` runs it; the scenes that are started make the film.");
    scene.kept()
        .slot("cues", &Scene::cues, "What it ticks, in this order: cues, and anything else that has `tick!`.")
        .slot("cast", &Scene::cast, "Its actors (with their children), lights and overlays. Unless set, all.")
        .slot("camera", &Scene::camera,
              "Unless set, the camera last turned on; with none, the actors are framed.")
        .slot("renderers", &Scene::renderers,
              "The first makes the film. Another with `actors=` adds a layer. Unless set, a RAYTRACER.")
        .slot("duration", &Scene::duration, &Scene::duration, &Scene::set_duration,
              "With nil, it lasts until its cues and scripts have ended.", {"seconds", not_negative})
        .slot("fps", &Scene::fps, &Scene::fps, &Scene::set_fps,
              "Frames a second, up to 240. Also called `resolution`.", {.limits = positive})
        .alias("resolution", "fps")
        .slot("ticks_per_frame", &Scene::ticks_per_frame, &Scene::ticks_per_frame,
              &Scene::set_ticks_per_frame, "How often cues and scripts get a turn for each frame.",
              {.limits = Limits{1, 10000}})
        .slot("background", &Scene::background, "Several colours make a gradient from top to bottom.",
              {.blend = Blend::color})
        .slot("background_image", &Scene::background_image, &Scene::background_image,
              &Scene::set_background_image,
              "A picture or a video in place of the background, cropped to fill the frame.")
        .slot("background_time", &Scene::background_time,
              "The moment of that video that is shown. With nil, the scene's time.", {"seconds"})
        .slot("background_distance", &Scene::background_distance,
              "How far that backdrop is from the camera, for the lens's blur. With nil, infinitely far.",
              {.limits = positive})
        .slot("ambient", &Scene::ambient,
              "Even light on what faces up; what faces down gets half. With nil, what suits the lights.",
              {.limits = Limits{0, 1e6}})
        .slot("fog", &Scene::fog, "The distance through fog that hides half. With nil there is none.",
              {.limits = positive})
        .slot("fog_start", &Scene::fog_start, "How far from the camera the fog begins.",
              {.limits = not_negative})
        .slot("fog_color", &Scene::fog_color, "With nil, things fade into the background.",
              {.blend = Blend::color})
        .slot("up", &Scene::up, "Up, for cameras, the floor and the studio lights.")
        .slot("world", &Scene::world, &Scene::world, &Scene::set_world,
              "Its physics, as in `world.gravity= 1.62`.")
        .slot("take", &Scene::take, "What records it.")
        .slot("continues", &Scene::continues, "For an editor: the scene whose last state it starts from.")
        .slot("run", &Scene::script, "Its own script, which can `wait`.")
        .slot("start_actions", &Scene::start_actions, "Run before the first tick.")
        .slot("tick_actions", &Scene::tick_actions, "Run at each tick, after the cues.")
        .slot("end_actions", &Scene::end_actions, "Run when it ends.")
        .alias("start_action", "start_actions")
        .alias("tick_action", "tick_actions")
        .alias("end_action", "end_actions")
        .method("start!", &Scene::start, "Runs the whole scene, once.")
        .method("exit!", &Scene::exit, "Ends it before its next frame, as if its time had run out.")
        .method("time?", &time_of, "Seconds since it started.")
        .method("frame?", &frame_of, "The number of its current frame, from 0.");
    scene.built().traits.start_ends_statement = true;
    const auto has_no_cameras = [](Scene& one) {
        const std::vector<SceneRenderer*> all = one.renderers().get();
        return all.empty() || !all[0]->cameras.is_set();
    };
    const auto has_lens = [](Scene& one) {
        return std::ranges::any_of(one.director().kept<SceneCamera>(),
                                   [](const SceneCamera* eye) { return eye->aperture() > 0; });
    };
    IdleRules<Scene>(director)
        .only_with({"fog_start", "fog_color"}, {"fog"})
        .only_if(
            {"background"},
            [](Scene& one) { return !one.background_image() || one.background().stops.empty(); },
            "its `background_image` covers it")
        .only_if(
            {"background_time"}, [](Scene& one) { return has_video_backdrop(one); },
            "it has no video as its `background_image`")
        .only_with({"background_distance"}, {"background_image"})
        .only_if({"background_distance"}, has_lens, "no camera has an `aperture=`")
        .only_if({"camera"}, has_no_cameras, "its renderer has `cameras=` of its own");
    IdleRules<Take>(director).used_by_others(
        "no scene records or shows it",
        "give it to a scene as its `take=`, or to an actor as its `modeler=`");
}

}  // namespace oscar::classes
