#pragma once

#include "formats/mechanisms/mechanism.hpp"

namespace oscar {

class Director;
class Object;

/// A modeler for each link's visuals, or null where it has none. An error if a mesh is missing.
std::vector<Object*> shapes_of_links(Director& director, const Mechanism& mechanism, const std::string& urdf);

}  // namespace oscar
