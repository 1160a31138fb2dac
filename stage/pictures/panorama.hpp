#pragma once

// An environment map, from a latitude-longitude picture. Up is y, and the picture's middle is along -z.
//
// A sun is extracted from the map, since a separate light gives cleaner shadows.

#include <optional>

#include "stage/pictures/hdr_image.hpp"

namespace oscar::inline stage {

class Panorama {
public:
    struct Sun {
        Vec3f to_light;
        Vec3f color;   ///< The colour that the sun gives a white surface which faces it.
        float spread;  ///< The sine of its apparent radius.
    };

    explicit Panorama(HdrImage picture);

    /// The original picture in a direction, with the sun.
    Vec3f background(const Vec3f& direction) const;
    /// The radiance from a direction, without the sun, averaged over about `blur` radians.
    Vec3f radiance(const Vec3f& direction, float blur = 0) const;
    /// The irradiance divided by pi, without the sun: the colour of a white surface with this normal.
    Vec3f irradiance(const Vec3f& normal) const;
    /// Samples a direction in proportion to luminance, from two uniform numbers between 0 and 1.
    Vec3f sample_direction(const Vec2f& uniform) const;
    /// The probability density of `sample_direction`, per steradian.
    float pdf(const Vec3f& direction) const;

    std::optional<Sun> sun;

private:
    const HdrImage& level_within_width(int width) const;
    void extract_sun();
    void build_irradiance_map();
    void build_cdf();

    HdrImage original_;
    std::vector<HdrImage> levels_;  ///< Mipmap levels, each half the size of the one before.
    HdrImage irradiance_map_;
    Size grid_;
    std::vector<float> cdf_;  ///< The cumulative probabilities of the grid's cells. The last is 1.
};

}  // namespace oscar::inline stage
