#pragma once

// Creates renderers by name.

#include <memory>
#include <string>
#include <vector>

#include "stage/renderer.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::renderers {

std::vector<std::string> renderer_names();
/// `name` is one of `renderer_names`.
std::unique_ptr<Renderer> make_renderer(const std::string& name, geometry::GeometryStore& store);
/// A RAYTRACER that neither rasterises nor skips any ray. Tests and benchmarks hold the real one to it.
std::unique_ptr<Renderer> make_reference_tracer(geometry::GeometryStore& store);

}  // namespace oscar::renderers
