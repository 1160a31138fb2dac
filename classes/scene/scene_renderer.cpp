#include "classes/scene/scene_renderer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/name_pattern.hpp"
#include "classes/scene/mesh_baker.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/shot_composer.hpp"
#include "director/client_code.hpp"
#include "director/dispatch.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "stage/film_settings.hpp"

namespace oscar::classes {

RenderSettings SceneRenderer::settings() const {
    const FilmOverrides& overrides = director().service<const FilmSettings>().overrides;
    const Scene* scene = Scene::running(director());
    const std::optional<Size> pane =
        scene != nullptr ? scene->pane_size : director().service<Playback>().pane_size;
    return {.renderer = overrides.renderer.value_or(backend()),
            .size = pane.value_or(overrides.size.value_or(size())),
            .quality = overrides.quality.value_or(quality()),
            .shadows = shadows(),
            .exposure = exposure(),
            .outline = outline(),
            .outline_color = outline_color(),
            .depth_cue = depth_cue(),
            .samples = samples(),
            .noise = noise(),
            .bounces = bounces(),
            .denoise = denoise()};
}

std::string SceneRenderer::file_pattern() const {
    if (!file()) return "";
    if (director().options.safe)
        throw Error("with --safe, " + description() + " cannot write its file").at(made_at());
    return NamePattern::typed_in(file()->path, file()->typed);
}

void SceneRenderer::set_file(const std::optional<FutureFileName>& name) {
    forbid_client_write(director(), "write a file");
    file.set(name);
}

bool SceneRenderer::has_method(const char* selector) const {
    return understands(*this, Message::from_selector(director().symbols, selector));
}

namespace {

class Vtk final : public SceneRenderer {
    const char* backend() const override { return "VTK"; }
};

Scene& running_scene(const SceneRenderer& renderer, const char* selector) {
    Scene* scene = Scene::running(renderer.director());
    if (scene == nullptr) {
        throw Error(fmt::format("`{}` works only while a scene runs", selector))
            .hint("a scene sends `render!` and `draw:` for each frame: `SCENE new: film start!;`");
    }
    return *scene;
}

void render(SceneRenderer& renderer) {
    running_scene(renderer, "render!").render(renderer);
}

void write_line(SceneRenderer& renderer, const Value& line) {
    SlotBase::forbid_in_binding("write a file");
    forbid_client_call(renderer.director(), "write a file");
    running_scene(renderer, "write:").composer().writer_of(renderer).write_line(to_text(line));
}

Scene* scene_of(SceneRenderer& renderer) {
    return Scene::running(renderer.director());
}

SceneCamera* camera_of(SceneRenderer& renderer) {
    return running_scene(renderer, "camera?").composer().camera_of(renderer);
}

WorldMesh world_mesh_of(const SceneRenderer& renderer, const Ref<Actor>& actor, const char* selector) {
    const Scene& scene = running_scene(renderer, selector);
    if (actor.get() == nullptr) throw Error(fmt::format("`{}` wants an actor", selector));
    std::vector<Instance> instances;
    actor.get()->add_instances({scene.up().unit, renderer.settings().quality}, instances);
    return renderer.director().service<const MeshBaker>().mesh_of(instances);
}

std::vector<Vec3> points_of(const SceneRenderer& renderer, const Ref<Actor>& actor) {
    return world_mesh_of(renderer, actor, "points_of:").points;
}

std::vector<Vec3> faces_of(const SceneRenderer& renderer, const Ref<Actor>& actor) {
    std::vector<Vec3> faces;
    for (const auto& [a, b, c] : world_mesh_of(renderer, actor, "faces_of:").triangles)
        faces.emplace_back(a, b, c);
    return faces;
}

std::vector<Color> colors_of(const SceneRenderer& renderer, const Ref<Actor>& actor) {
    return world_mesh_of(renderer, actor, "colors_of:").colors;
}

void complete(SceneRenderer& renderer) {
    if (Scene* scene = Scene::running(renderer.director())) scene->complete(renderer);
}

/// Whether this is the running scene's first renderer. Nothing if that scene does not list it.
std::optional<bool> is_first_renderer(SceneRenderer& renderer) {
    const Scene* scene = Scene::running(renderer.director());
    if (scene == nullptr) return std::nullopt;
    const std::vector<SceneRenderer*> all = scene->renderers().get();
    return std::ranges::count(all, &renderer) > 0 ? std::optional(all[0] == &renderer) : std::nullopt;
}

/// A script may give it a `render!` of its own.
std::optional<bool> has_work(SceneRenderer& renderer) {
    if (renderer.type().definition || !renderer.own_selectors().empty() || !renderer.scene_file().empty())
        return true;
    return renderer.needs_layer() ? true : is_first_renderer(renderer);
}

/// Whether it makes pictures or a scene file with its own settings.
std::optional<bool> has_own_picture(SceneRenderer& renderer) {
    return renderer.needs_layer() ? true : is_first_renderer(renderer);
}

std::optional<bool> has_own_view(SceneRenderer& renderer) {
    return renderer.is_scripted() ? true : has_own_picture(renderer);
}

/// A quality from the command line may be a preview of another, so it says nothing against the script.
bool may_be_final(SceneRenderer& renderer) {
    return renderer.quality() == Quality::final ||
           renderer.director().service<const FilmSettings>().overrides.quality.has_value();
}

bool may_be_drawn_by(const SceneRenderer& renderer, const std::string& backend) {
    return renderer.backend() == backend || renderer.settings().renderer == backend;
}

bool may_trace_paths(SceneRenderer& renderer) {
    return may_be_drawn_by(renderer, "RAYTRACER") && renderer.shadows();
}

void declare_idle_renderers(Director& director) {
    constexpr const char* no_paths = "only a RAYTRACER with shadows traces paths";
    constexpr const char* shares_picture =
        "a scene's first renderer decides that for all that draw no `actors=` of their own";
    IdleRules<SceneRenderer>(director)
        .used_by_others("no scene lists it", "give it to a scene, as in `renderers= NAME`")
        .used_if(has_work, "only a scene's first renderer draws, unless another has `actors=` of its own")
        .only_if({"size"}, is_first_renderer, "a scene's first renderer decides that for all")
        .only_if({"cameras", "quality"}, has_own_view, shares_picture)
        .only_if({"lights", "shadows", "exposure", "outline", "outline_color", "depth_cue", "samples",
                  "noise", "bounces", "denoise"},
                 has_own_picture, shares_picture)
        .only_if(
            {"file"}, [](SceneRenderer& one) { return one.is_scripted() || !one.scene_file().empty(); },
            "it has no `draw:` method to write it", "a RECORDER names the film's file")
        .only_if(
            {"file"},
            [](SceneRenderer& one) { return !one.is_scripted() || is_first_renderer(one).has_value(); },
            "no scene lists it", "give it to a scene, as in `renderers= NAME`")
        .only_if(
            {"depth_cue"}, [](SceneRenderer& one) { return may_be_drawn_by(one, "RAYTRACER"); },
            "only a RAYTRACER has a depth cue")
        .only_with({"outline_color"}, {"outline"})
        .only_if({"samples", "noise", "bounces", "denoise"}, may_be_final, "its quality is not final",
                 "give it `quality= \"final\"`, or run with --quality final")
        .only_if({"noise", "bounces", "denoise"}, may_trace_paths, no_paths)
        .only_if(
            {"samples"},
            [](SceneRenderer& one) { return may_trace_paths(one) || may_be_drawn_by(one, "GLTF"); },
            no_paths);
}

}  // namespace

void declare_renderers(Director& director) {
    ClassBuilder<SceneRenderer>(director, "OBJECT",
                                "A scene's first renderer makes the film. A subclass with a method `draw: "
                                "actors` gets each frame's actors, and may have `begin!` and `end!` too.")
        .slot("file", &SceneRenderer::file, &SceneRenderer::file, &SceneRenderer::set_file,
              "Where the scene is written. `%05d` stands for a frame's number.")
        .slot("actors", &SceneRenderer::actors,
              "What it draws, with their children. Unless set, the scene's.")
        .slot("cameras", &SceneRenderer::cameras,
              "It looks through the one last turned on. Unless set, the scene's.")
        .slot("lights", &SceneRenderer::lights, "Its lights. Unless set, the scene's.")
        .slot("size", &SceneRenderer::size, "The size of the picture.")
        .slot("quality", &SceneRenderer::quality,
              "Draft is quickest; standard has smooth edges, soft shadows and blur; final is path traced.")
        .slot("shadows", &SceneRenderer::shadows,
              "Whether things cast shadows, and darken the corners between them.")
        .slot("exposure", &SceneRenderer::exposure, "Each stop doubles all the light.",
              {"stops", Limits{-30, 30}})
        .slot("outline", &SceneRenderer::outline,
              "The width of lines round things and along their creases, in a picture 720 high.",
              {"pixels", Limits{0, 20}})
        .slot("outline_color", &SceneRenderer::outline_color, "Their colour.", {.blend = Blend::color})
        .slot("depth_cue", &SceneRenderer::depth_cue,
              "How far the back of a close-up fades into the background. Colours of values never fade.",
              {.limits = zero_to_one})
        .slot("samples", &SceneRenderer::samples, "At final quality, the most paths for a pixel.",
              {.limits = Limits{1, 65536}})
        .slot("noise", &SceneRenderer::noise,
              "A pixel gets no more paths once its noise is below this share of white. With 0, it gets all.",
              {.limits = zero_to_one})
        .slot("bounces", &SceneRenderer::bounces,
              "At final quality, how often light may be scattered. Mirrors and glass do not count.",
              {.limits = Limits{0, 64}})
        .slot("denoise", &SceneRenderer::denoise,
              "At final quality, whether the noise that is left is smoothed away.")
        .method("render!", &render, "Takes the shot for this frame. The scene sends it.")
        .method("complete!", &complete, "Hands the shots over for the film. The scene sends it.")
        .method("write: line", &write_line, "From `draw:`, `begin!` or `end!`: adds a line to its `file`.")
        .method("scene?", &scene_of, "The scene that is running, or nil.")
        .method("camera?", &camera_of, "The camera that it now looks through, or nil if there is none.")
        .method("points_of: actor", &points_of,
                "The points of an actor's shape, where they now are in the world.")
        .method("faces_of: actor", &faces_of, "Its triangles, each as three numbers of those points, from 0.")
        .method("colors_of: actor", &colors_of, "The colour at each of those points.");
    const ClassBuilder<SceneRenderer> ray_tracer(
        director, "RENDERER", "Draws by tracing rays on all cores. The default.", "RAYTRACER");
    const ClassBuilder<Vtk> vtk(
        director, "RENDERER",
        "Draws through OpenGL, with no display. It says what it leaves out, such as shadows.", "VTK");
    const ClassBuilder<Vtk> phigs(director, "VTK", "A second name for VTK.", "PHIGS");
    declare_idle_renderers(director);
}

}  // namespace oscar::classes
