#pragma once

#include <cstdint>

#include "base/math.hpp"

namespace oscar {

// Smooth random functions of a point, from -1 to 1, with a mean of 0 and features about 1 apart. Each depends
// on nothing but its arguments.

/// Perlin's gradient noise. It is 0 where all coordinates are whole numbers.
double perlin_noise(const Vec3& point, std::uint64_t seed);
/// Random values at whole coordinates, blended smoothly.
double value_noise(const Vec3& point, std::uint64_t seed);
/// The two together, so that neither's grid shows.
double gradient_value_noise(const Vec3& point, std::uint64_t seed);
/// Lewis's sparse convolution: bumps of random height at random places. It has no grid at all.
double sparse_noise(const Vec3& point, std::uint64_t seed);

/// So many layers of gradient noise, each twice as fine and half as strong. The last may be a fraction.
double fractal_noise(const Vec3& point, double octaves, std::uint64_t seed);
/// The distance to the nearest of points that are scattered one to a cell, up to 1.
double cell_noise(const Vec3& point, std::uint64_t seed);
/// 0 or 1 for alternate unit cubes, averaged over a box with these sides.
double checker(const Vec3& point, const Vec3& blur);

/// A series of evenly spread random numbers (SplitMix64), the same on every machine.
struct RandomNumbers {
    std::uint64_t state = 0;

    std::uint64_t bits();
    /// From 0 up to but without 1.
    double fraction() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
    double signed_fraction() { return 2 * fraction() - 1; }
};

}  // namespace oscar
