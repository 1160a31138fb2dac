#pragma once

// Turns the visuals of a URDF's links into modelers.

#include "formats/mechanisms/mechanism.hpp"

namespace oscar::inline director {
class Object;
class Director;
}  // namespace oscar::inline director

namespace oscar::liaisons {

/// A modeler for each link's visuals, or null where it has none. Throws if a mesh is missing.
std::vector<Object*> shapes_of_links(Director& director, const formats::Mechanism& mechanism,
                                     const std::string& urdf);

}  // namespace oscar::liaisons
