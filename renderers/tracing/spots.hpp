#pragma once

// Evaluates a bound material for a whole packet of hits at once.

#include "renderers/common/look.hpp"
#include "renderers/tracing/embree_world.hpp"

namespace oscar {

/// A ShadingPoint in each lane.
struct Spots {
    static Spots of(const Packet<Spot>& each);

    Vectors normal;
    Vectors color;
    Floats opacity;
    Floats metal;
    Floats roughness;
    Floats emission;
};

/// The SIMD form of `BoundMaterial::shade`, for a material that needs no footprint.
Spots spots_of(const Look& look, const Picks& primitives, const Hits& hits, const Vectors& faces);

}  // namespace oscar
