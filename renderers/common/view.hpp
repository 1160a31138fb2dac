#pragma once

// From where the rasteriser looks at a scenery: from its camera, or from a lamp.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

/// It looks along -z of its own space. The members are as in Scenery.
struct View {
    static View of_camera(const Scenery& scenery) {
        return {Mat4(1),        scenery.centre,          scenery.pixel_size,
                scenery.depths, scenery.is_orthographic, scenery.origin_offset()};
    }

    Mat4 from_camera;
    Vec2f centre;
    float pixel_size;
    Range depths;
    bool is_orthographic;
    float origin_offset;
    /// Spheres with less than this radius at a depth of 1 are drawn larger, which closes the gaps of a
    /// crystal.
    float grain_radius = 0;
};

}  // namespace oscar::renderers
