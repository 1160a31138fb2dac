#pragma once

#include <optional>

#include "stage/pictures/light_image.hpp"

namespace oscar {

/// The light from every direction, from a picture by latitude and longitude. Up is y, and the picture's
/// middle is along -z. A sun is taken out of it, since a lamp gives cleaner shadows.
class Panorama {
public:
    struct Sun {
        Vec3f towards;
        Vec3f color;   ///< That it gives a white surface which faces it.
        float spread;  ///< The sine of its apparent radius.
    };

    explicit Panorama(LightImage picture);

    /// With the sun.
    Vec3f seen(const Vec3f& direction) const;
    /// Without it, averaged over about `blur` radians.
    Vec3f light(const Vec3f& direction, float blur = 0) const;
    /// The colour of a white surface that faces this way.
    Vec3f light_on(const Vec3f& normal) const;
    /// A direction, the likelier the brighter, from two numbers between 0 and 1.
    Vec3f pick(const Vec2f& chance) const;
    /// Of `pick`, for each steradian.
    float density(const Vec3f& direction) const;

    std::optional<Sun> sun;

private:
    const LightImage& at_most(int width) const;
    void take_sun_out();
    void sum_light();
    void sum_brightness();

    LightImage whole_;
    std::vector<LightImage> levels_;  ///< Each half the size of the one before.
    LightImage on_surfaces_;
    Size grid_;
    std::vector<float> sums_;  ///< Of the chances of that grid's cells, up to each. The last is 1.
};

}  // namespace oscar
