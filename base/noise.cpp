#include "base/noise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace oscar {
namespace {

/// The numbers that belong to one point of the grid.
RandomNumbers numbers_at(const Vec3& corner, std::uint64_t seed) {
    RandomNumbers numbers{seed};
    // Adding 0 turns -0 into 0.
    for (int axis = 0; axis < 3; ++axis)
        numbers.state = numbers.bits() ^ std::bit_cast<std::uint64_t>(corner[axis] + 0.0);
    return numbers;
}

/// Blends what `at_corner` gives for the eight corners around `point`, with no kink in slope or curvature.
double blend_corners(const Vec3& point, std::uint64_t seed, const auto& at_corner) {
    const Vec3 cell = glm::floor(point);
    const Vec3 inside = point - cell;
    const Vec3 faded = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
    double total = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 side(corner & 1, (corner >> 1) & 1, corner >> 2);
        const Vec3 weight = glm::mix(1.0 - faded, faded, side);
        total += weight.x * weight.y * weight.z * at_corner(numbers_at(cell + side, seed), inside - side);
    }
    return total;
}

}  // namespace

std::uint64_t RandomNumbers::bits() {
    std::uint64_t mixed = state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31U);
}

double perlin_noise(const Vec3& point, std::uint64_t seed) {
    // With slopes of 1, the most that it can reach is half a cell's diagonal.
    constexpr double to_unit_range = 2 / std::numbers::sqrt3;
    return to_unit_range * blend_corners(point, seed, [](RandomNumbers numbers, const Vec3& offset) {
               const double z = numbers.signed_fraction();
               const double turn = std::numbers::pi * numbers.signed_fraction();
               const double radius = std::sqrt(1 - z * z);
               return glm::dot(Vec3(radius * std::cos(turn), radius * std::sin(turn), z), offset);
           });
}

double value_noise(const Vec3& point, std::uint64_t seed) {
    return blend_corners(point, ~seed,
                         [](RandomNumbers numbers, const Vec3&) { return numbers.signed_fraction(); });
}

double gradient_value_noise(const Vec3& point, std::uint64_t seed) {
    return (perlin_noise(point, seed) + value_noise(point, seed)) / 2;
}

double sparse_noise(const Vec3& point, std::uint64_t seed) {
    constexpr int bumps_in_a_cell = 4;
    constexpr double gain = 0.5;
    double total = 0;
    for (int near = 0; near < 27; ++near) {
        const Vec3 cell = glm::floor(point) + Vec3(glm::ivec3(near % 3, near / 3 % 3, near / 9) - 1);
        RandomNumbers numbers = numbers_at(cell, seed);
        for (int bump = 0; bump < bumps_in_a_cell; ++bump) {
            const Vec3 offset =
                cell - point + Vec3{numbers.fraction(), numbers.fraction(), numbers.fraction()};
            const double near_share = std::max(1 - glm::dot(offset, offset), 0.0);
            total += numbers.signed_fraction() * near_share * near_share * near_share;
        }
    }
    // A sum of bumps has no bound of its own.
    return std::tanh(gain * total);
}

}  // namespace oscar
