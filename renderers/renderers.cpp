#include "renderers/renderers.hpp"

#include <map>

#include "base/late_library.hpp"

namespace oscar {

std::unique_ptr<Renderer> make_ray_tracer();
std::unique_ptr<Renderer> make_vtk_renderer();

namespace {

const auto& makers() {
    static const std::map<std::string, std::unique_ptr<Renderer> (*)()> all{
        {"RAYTRACER", make_ray_tracer},
        {"VTK", [] { return OSCAR_LATE("opengl", make_vtk_renderer)(); }},
    };
    return all;
}

}  // namespace

std::vector<std::string> renderer_names() {
    std::vector<std::string> names;
    for (const auto& [name, maker] : makers()) names.push_back(name);
    return names;
}

std::unique_ptr<Renderer> make_renderer(const std::string& name) {
    return makers().at(name)();
}

}  // namespace oscar
