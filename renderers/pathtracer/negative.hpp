#pragma once

#include <vector>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar {

/// What one path has found, or the sum or the mean of a pixel's.
struct PathResult {
    Vec3f color{0};  ///< Linear, and multiplied by `cover`.
    float cover = 0;
    // Of the first surface, for the denoiser.
    Vec3f own_color{0};
    Vec3f normal{0};  ///< 0 for the background.
    float depth = 0;

    void add(const PathResult& other, float share) {
        color += other.color * share;
        cover += other.cover * share;
        own_color += other.own_color * share;
        normal += other.normal * share;
        depth += other.depth * share;
    }
};

/// A path-traced picture before it is made an Image.
struct Negative {
    struct Pixel {
        PathResult mean;
        float variance = 0;  ///< Of the mean's brightness.
    };

    Size size;
    std::vector<Pixel> pixels;
};

/// Smooths noise, but not across the edges of things, colours or shadows. `pixel_size` is at a depth of 1.
void denoise(Negative& negative, float pixel_size);

}  // namespace oscar
