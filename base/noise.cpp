#include "base/noise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace oscar::inline base {
namespace {

/// The random sequence of one grid point.
RandomNumbers numbers_at(const Vec3& corner, std::uint64_t seed) {
    RandomNumbers numbers{seed};
    // Adding 0 turns -0 into 0.
    for (int axis = 0; axis < 3; ++axis)
        numbers.state = numbers.bits() ^ std::bit_cast<std::uint64_t>(corner[axis] + 0.0);
    return numbers;
}

/// Perlin's quintic fade: from 0 to 1 across a cell, with continuous slope and curvature.
Vec3 fade(const Vec3& fraction) {
    return fraction * fraction * fraction * (fraction * (fraction * 6.0 - 15.0) + 10.0);
}

/// Blends what `at_corner` gives for the eight corners around `point`.
double blend_corners(const Vec3& point, std::uint64_t seed, const auto& at_corner) {
    const Vec3 cell = glm::floor(point);
    const Vec3 inside = point - cell;
    const Vec3 faded = fade(inside);
    double total = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 side(corner & 1, (corner >> 1) & 1, corner >> 2);
        const Vec3 weight = glm::mix(1.0 - faded, faded, side);
        total += weight.x * weight.y * weight.z * at_corner(numbers_at(cell + side, seed), inside - side);
    }
    return total;
}

/// Three numbers from 0 to 1 for a cell. Surfaces ask for millions, so it is one round of mixing.
Vec3 hash_cell(const glm::i64vec3& cell, std::uint64_t seed) {
    const glm::u64vec3 spread =
        glm::u64vec3(cell) * glm::u64vec3(0xD1B54A32D192ED03U, 0xABC98388FB8FAC03U, 0x8CB92BA72F3D8DD7U);
    const std::uint64_t bits = RandomNumbers{seed + spread.x + spread.y + spread.z}.bits();
    constexpr std::uint64_t mask = (1U << 21U) - 1;
    return Vec3(glm::ivec3(bits & mask, bits >> 21U & mask, bits >> 42U & mask)) * 0x1p-21;
}

bool has_cell(const Vec3& point) {
    return std::abs(point.x) + std::abs(point.y) + std::abs(point.z) < 1e15;
}

double quick_gradient_noise(const Vec3& point, std::uint64_t seed) {
    if (!has_cell(point)) return 0;
    const glm::i64vec3 cell(glm::floor(point));
    const Vec3 inside = point - Vec3(cell);
    const Vec3 faded = fade(inside);
    const auto slope = [&](int x, int y, int z) {
        return glm::dot(hash_cell(cell + glm::i64vec3(x, y, z), seed) - 0.5, inside - Vec3(x, y, z));
    };
    const auto edge = [&](int y, int z) { return glm::mix(slope(0, y, z), slope(1, y, z), faded.x); };
    return glm::mix(glm::mix(edge(0, 0), edge(1, 0), faded.y), glm::mix(edge(0, 1), edge(1, 1), faded.y),
                    faded.z);
}

}  // namespace

double fractal_noise(const Vec3& point, double octaves, std::uint64_t seed) {
    constexpr int max_octaves = 12;
    double total = 0;
    Vec3 position = point;
    double amplitude = 2;
    for (int octave = 0; octave < octaves && octave < max_octaves; ++octave, amplitude /= 2) {
        // Each is shifted, so that their grids have no point in common.
        position = position * (octave > 0 ? 2.0 : 1.0) + Vec3(0.37, 0.61, 0.23);
        total += amplitude * std::min(octaves - octave, 1.0) * quick_gradient_noise(position, seed + octave);
    }
    return std::clamp(total, -1.0, 1.0);
}

double cell_noise(const Vec3& point, std::uint64_t seed) {
    if (!has_cell(point)) return 0;
    const glm::i64vec3 cell(glm::floor(point));
    const Vec3 inside = point - Vec3(cell);
    double nearest = 1;
    for (int neighbor = 13; neighbor < 13 + 27; ++neighbor) {
        const glm::i64vec3 side(neighbor % 3 - 1, neighbor / 3 % 3 - 1, neighbor / 9 % 3 - 1);
        const Vec3 gap = glm::max(glm::abs(Vec3(side) + 0.5 - inside) - 0.5, 0.0);
        if (glm::dot(gap, gap) >= nearest) continue;
        const Vec3 offset = Vec3(side) + hash_cell(cell + side, seed) - inside;
        nearest = std::min(nearest, glm::dot(offset, offset));
    }
    return std::sqrt(nearest);
}

double checker(const Vec3& point, const Vec3& blur) {
    // The integral of a square wave is a triangle wave.
    const auto triangle = [](double x) { return std::abs(2 * glm::fract(x / 2 + 0.5) - 1); };
    double product = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const double width = std::abs(blur[axis]);
        product *= width > 1e-6
                       ? (triangle(point[axis] + width / 2) - triangle(point[axis] - width / 2)) / width
                       : (glm::fract(point[axis] / 2) < 0.5 ? 1 : -1);
    }
    return (1 - product) / 2;
}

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
               const double azimuth = std::numbers::pi * numbers.signed_fraction();
               const double radius = std::sqrt(1 - z * z);
               return glm::dot(Vec3(radius * std::cos(azimuth), radius * std::sin(azimuth), z), offset);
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
    for (int neighbor = 0; neighbor < 27; ++neighbor) {
        const Vec3 cell =
            glm::floor(point) + Vec3(glm::ivec3(neighbor % 3, neighbor / 3 % 3, neighbor / 9) - 1);
        RandomNumbers numbers = numbers_at(cell, seed);
        for (int bump = 0; bump < bumps_in_a_cell; ++bump) {
            const Vec3 offset =
                cell - point + Vec3{numbers.fraction(), numbers.fraction(), numbers.fraction()};
            const double falloff = std::max(1 - glm::dot(offset, offset), 0.0);
            total += numbers.signed_fraction() * falloff * falloff * falloff;
        }
    }
    // A sum of bumps has no bound of its own.
    return std::tanh(gain * total);
}

}  // namespace oscar::inline base
