#pragma once

// An environment map, from a latitude-longitude picture. Up is y, and the picture's middle is along -z.
//
// A sun is extracted from the map, since a separate light gives cleaner shadows.

#include <optional>

#include "stage/pictures/light_image.hpp"

namespace oscar {

class Panorama {
public:
    struct Sun {
        Vec3f towards;
        Vec3f color;   ///< The colour that the sun gives a white surface which faces it.
        float spread;  ///< The sine of its apparent radius.
    };

    explicit Panorama(LightImage picture);

    /// The original picture in a direction, with the sun.
    Vec3f seen(const Vec3f& direction) const;
    /// The radiance from a direction, without the sun, averaged over about `blur` radians.
    Vec3f light(const Vec3f& direction, float blur = 0) const;
    /// The irradiance divided by pi, without the sun: the colour of a white surface with this normal.
    Vec3f light_on(const Vec3f& normal) const;
    /// Samples a direction in proportion to luminance, from two uniform numbers between 0 and 1.
    Vec3f pick(const Vec2f& chance) const;
    /// The probability density of `sample_direction`, per steradian.
    float density(const Vec3f& direction) const;

    std::optional<Sun> sun;

private:
    const LightImage& at_most(int width) const;
    void take_sun_out();
    void sum_light();
    void sum_brightness();

    LightImage whole_;
    std::vector<LightImage> levels_;  ///< Mipmap levels, each half the size of the one before.
    LightImage on_surfaces_;
    Size grid_;
    std::vector<float> sums_;  ///< The cumulative probabilities of the grid's cells. The last is 1.
};

}  // namespace oscar
