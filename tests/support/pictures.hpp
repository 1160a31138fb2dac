#pragma once

// Helpers for finding colours in rendered images.

#include "tests/support/workspace.hpp"

namespace oscar::test {

/// The count and the bounds of the pixels that are near a colour.
struct Patch {
    int count = 0;
    Range x;
    Range y;

    Patch(const Image& image, const Rgb& color, int tolerance = 40) {
        for (int row = 0; row < image.size.height; ++row) {
            for (int column = 0; column < image.size.width; ++column) {
                if (difference(rgb_at(image, column, row), color) > tolerance) continue;
                ++count;
                x.add(Range{1.0 * column, column + 1.0});
                y.add(Range{1.0 * row, row + 1.0});
            }
        }
    }

    Vec2 middle() const { return Vec2(x.low + x.high, y.low + y.high) / 2.0; }
    Vec2 size() const { return {x.high - x.low, y.high - y.low}; }
};

inline constexpr Rgb red{255, 0, 0};
inline constexpr Rgb lime{0, 255, 0};
inline constexpr Rgb blue{0, 0, 255};
inline constexpr Rgb black{0, 0, 0};
inline constexpr Rgb white{255, 255, 255};

inline Rgb middle_of(const Image& image) {
    return rgb_at(image, image.size.width / 2, image.size.height / 2);
}

}  // namespace oscar::test
