#pragma once

#include <array>
#include <experimental/simd>

#include "base/math.hpp"

// Rays are traced and shaded eight at a time, one in each lane of a vector.

namespace oscar {

inline constexpr int packet_size = 8;

template <class T>
using Packet = std::array<T, packet_size>;
using Floats = std::experimental::fixed_size_simd<float, packet_size>;
using LaneMask = Floats::mask_type;

inline Floats to_lanes(const float* values) {
    return {values, std::experimental::element_aligned};
}
inline Packet<float> from_lanes(const Floats& lanes) {
    Packet<float> values;
    lanes.copy_to(values.data(), std::experimental::element_aligned);
    return values;
}
inline Floats choose(const LaneMask& mask, const Floats& if_set, Floats otherwise) {
    where(mask, otherwise) = if_set;
    return otherwise;
}

struct Vectors {
    Vectors() = default;
    Vectors(const Floats& xs, const Floats& ys, const Floats& zs) : x(xs), y(ys), z(zs) {}
    Vectors(const Vec3f& all) : x(all.x), y(all.y), z(all.z) {}

    static Vectors all(const Floats& each) { return {each, each, each}; }

    Vectors operator+(const Vectors& other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vectors operator-(const Vectors& other) const { return {x - other.x, y - other.y, z - other.z}; }
    Vectors operator*(const Vectors& other) const { return {x * other.x, y * other.y, z * other.z}; }
    Vectors operator*(const Floats& factor) const { return {x * factor, y * factor, z * factor}; }
    Floats dot(const Vectors& other) const { return x * other.x + y * other.y + z * other.z; }
    /// A vector of length 0 stays so.
    Vectors unit() const { return *this * (1 / sqrt(dot(*this) + 1e-30F)); }
    Vectors mixed(const Vectors& other, const Floats& share) const { return *this + (other - *this) * share; }
    Floats largest() const { return max(x, max(y, z)); }
    Floats mean() const { return (x + y + z) / 3; }
    Vec3f lane(int index) const { return {x[index], y[index], z[index]}; }

    Floats x;
    Floats y;
    Floats z;
};

/// Vectors that are filled in one lane at a time.
struct GatheredVectors {
    void set(int lane, const Vec3f& vector) {
        x[lane] = vector.x;
        y[lane] = vector.y;
        z[lane] = vector.z;
    }
    Vec3f get(int lane) const { return {x[lane], y[lane], z[lane]}; }
    Vectors lanes() const { return {to_lanes(x.data()), to_lanes(y.data()), to_lanes(z.data())}; }

    Packet<float> x{};
    Packet<float> y{};
    Packet<float> z{};
};

inline GatheredVectors gathered(const Vectors& vectors) {
    return {from_lanes(vectors.x), from_lanes(vectors.y), from_lanes(vectors.z)};
}

}  // namespace oscar
