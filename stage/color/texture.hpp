#pragma once

#include <vector>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar {

/// A picture that is laid over a surface, and repeats. (0, 0) is its bottom left corner.
class Texture {
public:
    explicit Texture(Image picture);

    const Image& picture() const { return levels_[0]; }
    /// Linear light, averaged over about `width`, which is in the units of `place`.
    Vec3f color_at(const Vec2f& place, float width) const;

private:
    std::vector<Image> levels_;  ///< Each half the size of the one before.
};

/// Of an sRGB byte.
float linear_of(std::uint8_t channel);

}  // namespace oscar
