#pragma once

// Gives a script's renderer the same triangles and colours that the writers of scene files get.

#include "classes/scene/mesh_baker.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::engine {

class ExportMeshBaker final : public classes::MeshBaker {
public:
    explicit ExportMeshBaker(geometry::GeometryStore& store) : store_(store) {}

    classes::WorldMesh mesh_of(const std::vector<Instance>& instances) const override;

private:
    geometry::GeometryStore& store_;
};

}  // namespace oscar::engine
