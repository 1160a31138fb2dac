#pragma once

// A repeating, mipmapped texture with trilinear filtering. (0, 0) is its bottom left corner.

#include <vector>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar::inline stage {

class Texture {
public:
    /// Without `uses_alpha`, the texture is opaque whatever the picture's alpha.
    explicit Texture(Image picture, bool uses_alpha = false);

    const Image& picture() const { return levels_[0]; }
    /// The linear colour, filtered over a footprint of about `width`, which is in the units of `uv`.
    Vec3f color_at(const Vec2f& uv, float width) const { return at(uv, width); }
    /// Like `color_at`, with the opacity as the fourth component.
    glm::vec4 at(const Vec2f& uv, float width) const;
    bool has_transparency() const { return has_transparency_; }

private:
    std::vector<Image> levels_;  ///< Mipmap levels, each half the size of the one before.
    bool has_transparency_ = false;
};

/// Converts an 8-bit sRGB channel to linear light.
float linear_of(std::uint8_t channel);

}  // namespace oscar::inline stage
