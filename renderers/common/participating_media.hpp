#pragma once

// Fog and volumes: the media between the camera and the surfaces.

#include "renderers/common/color_table.hpp"
#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

class ParticipatingMedia {
public:
    explicit ParticipatingMedia(const Scenery& scenery);

    bool has_fog() const { return scenery_.shot.fog.has_value(); }
    /// The fraction of a point's colour that fog replaces.
    float fog_at(const Vec3f& point) const;
    /// Empty if the fog takes the background's colour.
    const std::optional<Vec3f>& fog_color() const { return fog_color_; }

    bool has_volumes() const { return !volumes_.empty(); }
    /// Ray-marches the volumes from `near` to `far`, and returns premultiplied RGBA. Volumes are unlit, so
    /// their colours match the legend.
    glm::vec4 march(const Vec3f& origin, const Vec3f& direction, float near, float far) const;

private:
    struct DensityGrid {
        glm::mat4 to_grid;
        glm::ivec3 counts;
        const float* values;
        const FieldInfo* field;  ///< Only a discrete one may be on cells.
        const ColorMap* map;
        ColorTable colors;
        Range fractions;               ///< The part of the colour map that `densities` spans.
        std::vector<float> densities;  ///< Extinction per unit of length in the scenery.

        float value_at(const Vec3f& position) const;
        glm::vec4 at(const Vec3f& position) const;
    };

    static DensityGrid grid_of(const Scenery::SceneInstance& object);

    const Scenery& scenery_;
    std::optional<Vec3f> fog_color_;
    std::vector<DensityGrid> volumes_;
};

}  // namespace oscar::renderers
