#pragma once

#include <vector>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar {

/// A picture that is laid over a surface, and repeats. (0, 0) is its bottom left corner.
class Texture {
public:
    /// Its alpha is its opacity only if it is heeded.
    explicit Texture(Image picture, bool heeds_alpha = false);

    const Image& picture() const { return levels_[0]; }
    /// Linear light, averaged over about `width`, which is in the units of `place`.
    Vec3f color_at(const Vec2f& place, float width) const { return at(place, width); }
    /// The same, and then the opacity.
    glm::vec4 at(const Vec2f& place, float width) const;
    bool is_see_through() const { return is_see_through_; }

private:
    std::vector<Image> levels_;  ///< Each half the size of the one before.
    bool is_see_through_ = false;
};

/// Of an sRGB byte.
float linear_of(std::uint8_t channel);

}  // namespace oscar
