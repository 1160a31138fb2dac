#include "classes/scene/scene_renderer.hpp"

#include "classes/scene/scene.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {

RenderSettings SceneRenderer::settings() const {
    const Production::Overrides& overrides = director().service<Production>().overrides;
    return {.renderer = overrides.renderer.value_or(backend()),
            .size = overrides.size.value_or(size()),
            .quality = overrides.quality.value_or(quality()),
            .shadows = shadows()};
}

namespace {

class RayTracer final : public SceneRenderer {
    const char* backend() const override { return "RAYTRACER"; }
};

class Vtk final : public SceneRenderer {
    const char* backend() const override { return "VTK"; }
};

void render(SceneRenderer& renderer) {
    if (Scene::running() == nullptr) {
        throw Error("`render!` works only while a scene runs")
            .hint("a scene sends it for each frame: `SCENE new: film start!;`");
    }
    Scene::running()->render(renderer);
}

void complete(SceneRenderer& renderer) {
    if (Scene::running() != nullptr) Scene::running()->complete(renderer);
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
        .slot("quality", &SceneRenderer::quality, "How smooth edges are: 1, 4 or 16 samples.")
        .slot("shadows", &SceneRenderer::shadows,
              "Whether things cast shadows and, above draft quality, darken the corners between them.")
        .method("render!", &render, "Takes the shot for this frame. The scene sends it.")
        .method("complete!", &complete, "Hands the shots over for the film. The scene sends it.");
    const ClassBuilder<RayTracer> ray_tracer(director, "RENDERER",
                                             "Draws by tracing rays on all cores. The default.", "RAYTRACER");
    const ClassBuilder<Vtk> vtk(director, "RENDERER",
                                "Draws through OpenGL, with no display. It draws no shadows.", "VTK");
    const ClassBuilder<Vtk> phigs(director, "VTK", "A second name for VTK.", "PHIGS");
}

}  // namespace oscar
