#pragma once

#include "renderers/common/color_table.hpp"
#include "renderers/common/eased.hpp"
#include "renderers/common/scenery.hpp"

namespace oscar {

/// What lies between the camera and the surfaces: fog, and volumes.
class Air {
public:
    explicit Air(const Scenery& scenery);

    bool has_fog() const { return scenery_.shot.fog.has_value(); }
    /// The share of a point that the fog hides.
    float fog_at(const Vec3f& point) const;
    /// With nothing, the background.
    const std::optional<Vec3f>& fog_color() const { return fog_color_; }

    bool has_volumes() const { return !volumes_.empty(); }
    /// Their colour along a stretch of a ray, multiplied by how much they hide, which comes fourth. They are
    /// not lit, so their colours are those of the legend.
    glm::vec4 march(const Vec3f& origin, const Vec3f& direction, float near, float far) const;

private:
    struct Cloud {
        glm::mat4 to_grid;
        glm::ivec3 counts;
        const float* values;
        const ColorMap* map;
        ColorTable colors;
        Range fractions;               ///< Of the map, over which `densities` is spread.
        std::vector<float> densities;  ///< For each unit of length in the scenery.

        glm::vec4 at(const Vec3f& place) const;
    };

    static Cloud cloud_of(const Scenery::Thing& thing);

    const Scenery& scenery_;
    std::optional<Vec3f> fog_color_;
    std::vector<Cloud> volumes_;
};

/// How far the ground has faded into the background at a distance, so that there is no horizon.
template <class T>
T ground_fading(const T& distance, const Scenery& scenery) {
    return eased((distance / static_cast<float>(scenery.ground_radius) - 0.03F) / 0.12F);
}

}  // namespace oscar
