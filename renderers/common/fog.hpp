#pragma once

// The fog between the camera and the surfaces.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

class SceneFog {
public:
    explicit SceneFog(const Scenery& scenery) : scenery_(scenery) {
        if (is_on() && scenery.shot.fog->color) color_ = scenery.shot.fog->color->linear();
    }

    bool is_on() const { return scenery_.shot.fog.has_value(); }
    /// The fraction of a point's colour that fog replaces.
    float at(const Vec3f& point) const {
        const Fog& fog = *scenery_.shot.fog;
        const double distance =
            (scenery_.is_orthographic ? -point.z : glm::length(point)) * scenery_.shot.camera.distance();
        return 1 - std::exp2(static_cast<float>(std::min(fog.start - distance, 0.0) / fog.half_distance));
    }
    /// Empty if the fog takes the background's colour.
    const std::optional<Vec3f>& color() const { return color_; }

private:
    const Scenery& scenery_;
    std::optional<Vec3f> color_;
};

}  // namespace oscar::renderers
