#include "classes/scene/scene_renderer.hpp"

#include <algorithm>

#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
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
            .samples = samples(),
            .noise = noise(),
            .bounces = bounces(),
            .denoise = denoise()};
}

namespace {

class RayTracer final : public SceneRenderer {
    const char* backend() const override { return "RAYTRACER"; }
};

class Vtk final : public SceneRenderer {
    const char* backend() const override { return "VTK"; }
};

void render(SceneRenderer& renderer) {
    Scene* scene = Scene::running(renderer.director());
    if (scene == nullptr) {
        throw Error("`render!` works only while a scene runs")
            .hint("a scene sends it for each frame: `SCENE new: film start!;`");
    }
    scene->render(renderer);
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
    return is_first_renderer(renderer);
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
    IdleRules<SceneRenderer>(director)
        .used_by_others("no scene lists it", "give it to a scene, as in `renderers= NAME`")
        .used_if(has_work, "only a scene's first renderer draws")
        .only_if({"actors", "cameras", "lights", "size", "quality", "shadows", "exposure", "outline",
                  "outline_color", "samples", "noise", "bounces", "denoise"},
                 is_first_renderer, "a scene's first renderer decides that for all")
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
                                "What renderers share. A scene's first renderer makes the film.")
        .slot("actors", &SceneRenderer::actors,
              "What it draws, with their children. Unless set, the scene's.")
        .slot("cameras", &SceneRenderer::cameras,
              "It looks through the one last turned on. Unless set, the scene's.")
        .slot("lights", &SceneRenderer::lights, "Its lights. Unless set, the scene's.")
        .slot("size", &SceneRenderer::size, "The size of the picture.")
        .slot("quality", &SceneRenderer::quality,
              "Draft is quickest; standard has smooth edges, soft shadows and blur; final is path traced.")
        .slot("shadows", &SceneRenderer::shadows,
              "Whether things cast shadows and, above draft quality, darken the corners between them.")
        .slot("exposure", &SceneRenderer::exposure, "Each stop doubles all the light.",
              {"stops", Limits{-30, 30}})
        .slot("outline", &SceneRenderer::outline,
              "The width of lines round things and along their creases, in a picture 720 high.",
              {"pixels", Limits{0, 20}})
        .slot("outline_color", &SceneRenderer::outline_color, "Their colour.", {.blend = Blend::color})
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
        .method("complete!", &complete, "Hands the shots over for the film. The scene sends it.");
    const ClassBuilder<RayTracer> ray_tracer(director, "RENDERER",
                                             "Draws by tracing rays on all cores. The default.", "RAYTRACER");
    const ClassBuilder<Vtk> vtk(
        director, "RENDERER",
        "Draws through OpenGL, with no display. It says what it leaves out, such as shadows.", "VTK");
    const ClassBuilder<Vtk> phigs(director, "VTK", "A second name for VTK.", "PHIGS");
    declare_idle_renderers(director);
}

}  // namespace oscar::classes
