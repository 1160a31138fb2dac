#pragma once

// Smooth random functions of a point, from -1 to 1, with a mean of 0 and features about 1 apart. Each depends
// on nothing but its arguments.

#include <cstdint>

#include "base/math.hpp"

namespace oscar::inline base {

/// Perlin's gradient noise. It is 0 where all coordinates are whole numbers.
double perlin_noise(const Vec3& point, std::uint64_t seed);
/// Random values at whole coordinates, blended smoothly.
double value_noise(const Vec3& point, std::uint64_t seed);
/// The mean of gradient and value noise, in which the grid shows less.
double gradient_value_noise(const Vec3& point, std::uint64_t seed);
/// Lewis's sparse convolution: bumps of random height at random places. It has no grid at all.
double sparse_noise(const Vec3& point, std::uint64_t seed);

/// Sums octaves of gradient noise, each twice as fine and half as strong. `octaves` may be fractional.
double fractal_noise(const Vec3& point, double octaves, std::uint64_t seed);
/// Worley noise: the distance, up to 1, to the nearest of random points, one in each cell.
double cell_noise(const Vec3& point, std::uint64_t seed);
/// 0 or 1 for alternate unit cubes, averaged over a box whose sides are `blur`.
double checker(const Vec3& point, const Vec3& blur);

/// A series of evenly spread random numbers (SplitMix64), the same on every machine.
struct RandomNumbers {
    std::uint64_t state = 0;

    std::uint64_t bits();
    /// Uniform in [0, 1).
    double fraction() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
    double signed_fraction() { return 2 * fraction() - 1; }
};

}  // namespace oscar::inline base
