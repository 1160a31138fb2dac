#pragma once

// The surfaces that pixels see, as planes for lines to be tested against. Depth is kept as nearness: the
// inverse depth, or z for an orthographic camera. Either way it is linear across a plane's picture.

#include "base/buffer.hpp"
#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

/// A plane for each pixel. They are stored in blocks of 4 by 4, and only those that are seen are ever set.
struct DepthPlanes {
    static constexpr int block_side = 4;
    /// So many pixels share a flag. A packet has one such run or two.
    static constexpr std::size_t run = 8;

    explicit DepthPlanes(std::size_t count)
        : nearness(count), across(count), down(count), is_set(count / run) {}

    bool has(std::size_t index) const { return !is_set.empty() && is_set[index / run] != 0; }

    Buffer<float> nearness;  ///< At the pixel's centre. It is `-far_away` where nothing is seen.
    Buffer<float> across;    ///< Its change for each pixel to the right.
    Buffer<float> down;
    std::vector<std::uint8_t> is_set;
};

class SeenSurfaces {
public:
    SeenSurfaces(const Scenery& scenery, bool has_veils);

    /// Where a pixel of the picture lies in the arrays.
    std::size_t index_of(glm::ivec2 pixel) const {
        const glm::uvec2 at(pixel);
        return (at.y / 4 * static_cast<std::size_t>(blocks_.x) + at.x / 4) * 16 + at.y % 4 * 4 + at.x % 4;
    }
    /// Whether a point, given as a position in pixels and a nearness, lies on a surface that is seen.
    bool is_on_surface(const Vec3f& point) const;

    /// Asks for the surfaces in a box of pixels. Others need not be found.
    void want(Vec2f low, Vec2f high);
    bool is_wanted(glm::ivec2 pixel) const;

private:
    static constexpr int wanted_side = 16;

    const Scenery& scenery_;
    glm::ivec2 size_;
    glm::ivec2 blocks_;
    int wanted_columns_;
    std::vector<std::uint8_t> is_wanted_;

public:
    DepthPlanes solid;
    DepthPlanes veil;  ///< The nearest surface that lets light through.
    /// Roughly what that adds to the picture, premultiplied by the fraction that it hides.
    Buffer<glm::vec4> veil_light;
};

/// The change in nearness from a step in depth that is as long as a pixel is wide.
inline float nearness_of_pixel(const Scenery& scenery, float nearness) {
    return scenery.pixel_size * (scenery.is_orthographic ? 1 : nearness);
}

}  // namespace oscar::renderers
