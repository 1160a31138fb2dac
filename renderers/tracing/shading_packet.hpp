#pragma once

// Evaluates a bound material for a whole packet of hits at once.

#include "renderers/common/bound_material.hpp"
#include "renderers/tracing/embree_world.hpp"

namespace oscar::renderers {

/// A ShadingPoint in each lane.
struct ShadingPacket {
    static ShadingPacket of(const Packet<ShadingPoint>& each);

    Vectors normal;
    Vectors color;
    Floats opacity;
    Floats metal;
    Floats roughness;
    Floats emission;
};

/// The SIMD form of `BoundMaterial::shade`, for a material that needs no footprint.
ShadingPacket shade_packet(const BoundMaterial& material, const LaneIndices& primitives, const Hits& hits,
                           const Vectors& geometric_normals);

}  // namespace oscar::renderers
