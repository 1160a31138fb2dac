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

}  // namespace oscar::renderers
