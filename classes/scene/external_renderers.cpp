#include "classes/scene/scene_renderer.hpp"
#include "director/client_code.hpp"
#include "director/native/class_builder.hpp"
#include "stage/film_file.hpp"

namespace oscar::classes {

namespace {

class ExternalRenderer : public SceneRenderer {
public:
    static constexpr const char* class_name = "EXTERNAL_RENDERER";

    RenderSettings settings() const override {
        RenderSettings chosen = SceneRenderer::settings();
        if (chosen.renderer != own_backend()) return chosen;
        if (director().options.safe && program())
            throw Error("with --safe, " + description() + " cannot run its program").at(made_at());
        chosen.program = program().value_or("");
        if (chosen.program.find('/') != std::string::npos) chosen.program = made_at().resolve(chosen.program);
        return chosen;
    }

    std::string scene_file() const override {
        if (!file() && !program())
            throw Error(description() + " has nothing to do")
                .at(made_at())
                .hint(std::string("give it a `file=` that ends in ") + file_extension() +
                      ", or a `program=` to run");
        const std::string pattern = file_pattern();
        return file() && std::string_view(file_extension()) == ".glb" ? file()->path : pattern;
    }

    void on_made() override { forbid_client_call(director(), "start a program, or write a scene for one"); }

    void set_program(const std::optional<std::string>& name) {
        forbid_client_write(director(), "start a program");
        program.set(name);
    }

    void set_file(const std::optional<FutureFileName>& name) override {
        if (name && FilmFile{name->path}.extension() != file_extension())
            throw Error("the file of " + description() + " must end in " + file_extension());
        SceneRenderer::set_file(name);
    }

    Slot<std::optional<std::string>> program;

protected:
    explicit ExternalRenderer(std::optional<std::string> default_program = {})
        : program(std::move(default_program)) {}

private:
    const char* backend() const override { return program() ? own_backend() : "RAYTRACER"; }
    virtual const char* own_backend() const = 0;
    virtual const char* file_extension() const = 0;
};

class PovRay final : public ExternalRenderer {
public:
    PovRay() : ExternalRenderer("povray") {}

private:
    const char* own_backend() const override { return "POVRAY"; }
    const char* file_extension() const override { return ".pov"; }
};

class RenderMan final : public ExternalRenderer {
    const char* own_backend() const override { return "RENDERMAN"; }
    const char* file_extension() const override { return ".rib"; }
};

class Gltf final : public ExternalRenderer {
    const char* own_backend() const override { return "GLTF"; }
    const char* file_extension() const override { return ".glb"; }
};

}  // namespace

void declare_external_renderers(Director& director) {
    using E = ExternalRenderer;
    ClassBuilder<E>(director, "RENDERER",
                    "What other people's renderers share. Any of a scene's renderers writes its file.")
        .slot("program", &E::program, &E::program, &E::set_program,
              "The program that draws the film. With nil, OSCAR's own ray tracer does.");
    const ClassBuilder<PovRay> povray(director, "EXTERNAL_RENDERER", "POV-Ray: a .pov file for each frame.",
                                      "POVRAY");
    const ClassBuilder<RenderMan> renderman(
        director, "EXTERNAL_RENDERER",
        "A RenderMan renderer such as `aqsis`: a .rib file for each frame, with motion blocks.", "RENDERMAN");
    const ClassBuilder<Gltf> gltf(director, "EXTERNAL_RENDERER",
                                  "One animated .glb file. Its program is `blender`.", "GLTF");
}

}  // namespace oscar::classes
