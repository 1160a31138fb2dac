#pragma once

// Turns instances into plain triangles, for a script's own renderer. The code that colours and tessellates
// lies above classes/, so the engine implements this interface and provides it as a service of the director.

#include "stage/data/geometry.hpp"
#include "stage/shot.hpp"

namespace oscar::classes {

/// Triangles in the world's coordinates, counter-clockwise from outside.
struct WorldMesh {
    std::vector<Vec3> points;
    std::vector<Color> colors;  ///< One for each point.
    std::vector<Triangle> triangles;
};

class MeshBaker {
public:
    virtual ~MeshBaker() = default;

    /// Volumes and floors have no triangles.
    virtual WorldMesh mesh_of(const std::vector<Instance>& instances) const = 0;
};

}  // namespace oscar::classes
