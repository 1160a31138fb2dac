#pragma once

// Lays rasterised lines and dots over a finished picture, with the fog, volumes and veils in front of them.

#include "renderers/common/fog.hpp"
#include "renderers/common/seen_surfaces.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/common/volume_rays.hpp"

namespace oscar::renderers {

/// What strokes have left in a square of pixels, row by row. Where `alpha` is 0, the rest is unset.
struct InkTile {
    static constexpr int side = 64;
    /// Dots are shaded by their neighbours up to so many pixels away, so their tiles overlap by this.
    static constexpr int dot_margin = 4;
    using Channel = std::array<float, static_cast<std::size_t>(side) * side>;

    Channel alpha;
    Channel nearness;
    Channel veiled;  ///< The fraction that lies behind a see-through surface.
    Channel relief;  ///< How much depth shading may darken it.
    std::array<Channel, 3> color;
};

/// Safe for many threads, each with tiles of its own.
class InkCompositor {
public:
    InkCompositor(const Scenery& scenery, const SeenSurfaces& seen);

    /// `corner` is the tile's first pixel. The margin is only read.
    void composite(const InkTile& tile, glm::ivec2 corner, int margin, Image& image) const;

private:
    struct InkedPixel {
        glm::ivec2 pixel;
        int index;  ///< In its tile.
        float nearness;
    };

    Vec3f position_at(glm::ivec2 pixel, float nearness) const;
    float eye_dome_shade(const InkTile& tile, int index) const;
    glm::vec4 in_fog(const glm::vec4& light, glm::ivec2 pixel, float nearness) const;
    /// What the volumes add in front of the ink, as premultiplied RGBA. Empty if there are none.
    std::vector<glm::vec4> glows_before(const std::vector<InkedPixel>& inked) const;
    glm::vec4 through_veil(const glm::vec4& light, glm::ivec2 pixel, const glm::vec4& picture) const;

    const Scenery& scenery_;
    const SeenSurfaces& seen_;
    Sky sky_;
    SceneFog fog_;
    std::unique_ptr<VolumeRays> volumes_;
};

}  // namespace oscar::renderers
