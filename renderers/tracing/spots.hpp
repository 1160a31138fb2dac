#pragma once

#include "renderers/common/look.hpp"
#include "renderers/tracing/embree_world.hpp"

namespace oscar {

/// A Spot in each lane.
struct Spots {
    static Spots of(const Packet<Spot>& each);

    Vectors normal;
    Vectors color;
    Floats opacity;
    Floats metal;
    Floats roughness;
    Floats emission;
};

/// What `Look::spot` gives for each lane, if the look needs no width.
Spots spots_of(const Look& look, const Picks& primitives, const Hits& hits, const Vectors& faces);

}  // namespace oscar
