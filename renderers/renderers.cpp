#include "renderers/renderers.hpp"

#include <map>

#include "base/late_library.hpp"

namespace oscar::renderers {

std::unique_ptr<Renderer> make_ray_tracer(geometry::GeometryStore& store);
std::unique_ptr<Renderer> make_vtk_renderer(geometry::GeometryStore& store);
std::unique_ptr<Renderer> make_povray(geometry::GeometryStore& store);
std::unique_ptr<Renderer> make_renderman(geometry::GeometryStore& store);
std::unique_ptr<Renderer> make_blender(geometry::GeometryStore& store);

namespace {

const auto& makers() {
    static const std::map<std::string, std::unique_ptr<Renderer> (*)(geometry::GeometryStore&)> all{
        {"RAYTRACER", make_ray_tracer},
        {"VTK",
         [](geometry::GeometryStore& store) { return OSCAR_LATE("opengl", make_vtk_renderer)(store); }},
        {"POVRAY", make_povray},
        {"RENDERMAN", make_renderman},
        {"GLTF", make_blender},
    };
    return all;
}

}  // namespace

std::vector<std::string> renderer_names() {
    std::vector<std::string> names;
    for (const auto& [name, maker] : makers()) names.push_back(name);
    return names;
}

std::unique_ptr<Renderer> make_renderer(const std::string& name, geometry::GeometryStore& store) {
    return makers().at(name)(store);
}

}  // namespace oscar::renderers
