#pragma once

// Divides a shutter interval and a lens into equal shares, one for each sharp picture of a blurred frame. The
// shutter is cut into intervals, and in each of those the lens is cut into sectors.

#include <vector>

#include "base/math.hpp"

namespace oscar::renderers {

struct ExposureSample {
    double time;  ///< A fraction of the shutter interval.
    Vec2 lens;    ///< Within the unit disc.
};

struct ExposureShare {
    Range times;
    ExposureSample picture;  ///< When and from where its sharp picture is taken.
};

/// All counts are powers of two.
struct ExposureShares {
    static constexpr int max_samples = 256;

    int count() const { return intervals * sectors; }
    /// Halves the shares until there are `wanted`, each time along whichever blurs more. Both are in pixels.
    void divide(int wanted, double streak, double defocus);
    ExposureShare share(int index) const;
    /// A share's part of `total` samples that cover the whole exposure evenly, in order of time.
    std::vector<ExposureSample> samples(int index, int total) const;

    int intervals = 1;
    int sectors = 1;
};

}  // namespace oscar::renderers
