#pragma once

// Adds a cut to the recipes of instances that are ready to draw, and the further instances that it needs.

#include <map>

#include "geometry/caps/clip_operations.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::liaisons {

class InstanceCutter {
public:
    /// See `Cutter::cut`.
    std::vector<std::size_t> cut(std::vector<Instance>& instances, std::span<const std::size_t> chosen,
                                 const Mat4& placement, const geometry::Clip& clip,
                                 geometry::GeometryStore& store);

    /// Adds an operation after a cache point, but before those of a material.
    static void add_cut(Recipe& recipe, Operation operation);

private:
    /// Of a run nothing is known, since that would take reading it.
    struct ShapeFacts {
        Bounds bounds;
        bool may_have_particles = true;
        bool is_open = false;
        Vec3 plain_color{0};
    };

    ShapeFacts facts_of(const Instance& instance, geometry::GeometryStore& store);

    std::map<Digest, ShapeFacts> known_;  ///< Each shot asks again.
};

}  // namespace oscar::liaisons
