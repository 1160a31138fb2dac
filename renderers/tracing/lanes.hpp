#pragma once

// SIMD types and helpers. Rays are traced and shaded in packets of eight, one in each lane of a vector.

#include <array>
#include <cstdint>
#include <experimental/simd>

#include "base/math.hpp"

namespace oscar::renderers {

inline constexpr int packet_size = 8;

template <class T>
using Packet = std::array<T, packet_size>;
/// One register where the processor has one so wide, and otherwise several.
using Floats = std::experimental::simd<float, std::experimental::simd_abi::deduce_t<float, packet_size>>;
using Ints = std::experimental::rebind_simd_t<int, Floats>;
using LaneMask = Floats::mask_type;

#ifdef __AVX2__
// The standard library's versions carry an attribute that stops GCC inlining anything into their callers.
inline Floats min(const Floats& a, const Floats& b) {
    return Floats(_mm256_min_ps(static_cast<__m256>(a), static_cast<__m256>(b)));
}
inline Floats max(const Floats& a, const Floats& b) {
    return Floats(_mm256_max_ps(static_cast<__m256>(a), static_cast<__m256>(b)));
}
inline Ints min(const Ints& a, const Ints& b) {
    return Ints(_mm256_min_epi32(static_cast<__m256i>(a), static_cast<__m256i>(b)));
}
inline Ints max(const Ints& a, const Ints& b) {
    return Ints(_mm256_max_epi32(static_cast<__m256i>(a), static_cast<__m256i>(b)));
}
inline float hmin(const Floats& lanes) {
    const auto all = static_cast<__m256>(lanes);
    const __m128 four = _mm_min_ps(_mm256_castps256_ps128(all), _mm256_extractf128_ps(all, 1));
    const __m128 two = _mm_min_ps(four, _mm_movehl_ps(four, four));
    return _mm_min_ss(two, _mm_movehdup_ps(two))[0];
}
inline float hmax(const Floats& lanes) {
    return -hmin(-lanes);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

inline Floats to_lanes(const float* values) {
    return {values, std::experimental::element_aligned};
}
inline Packet<float> from_lanes(const Floats& lanes) {
    Packet<float> values;
    lanes.copy_to(values.data(), std::experimental::element_aligned);
    return values;
}
inline Ints to_lanes(const std::uint32_t* values) {
    return {values, std::experimental::element_aligned};
}
inline Packet<std::uint32_t> from_lanes(const Ints& lanes) {
    Packet<std::uint32_t> values;
    lanes.copy_to(values.data(), std::experimental::element_aligned);
    return values;
}
inline Floats to_floats(const Ints& whole) {
    return std::experimental::static_simd_cast<Floats>(whole);
}
inline Ints truncated(const Floats& lanes) {
    return std::experimental::static_simd_cast<Ints>(lanes);
}
inline Floats lane_indices() {
    return Floats([](int lane) { return static_cast<float>(lane); });
}
inline Floats choose(const LaneMask& mask, const Floats& if_set, Floats otherwise) {
    where(mask, otherwise) = if_set;
    return otherwise;
}
/// NaN becomes `low`.
inline Floats clamped(const Floats& lanes, float low, float high) {
    return choose(lanes > low, min(lanes, Floats(high)), low);
}
/// A bit for each lane, with the first lane lowest.
inline unsigned bits_of(const LaneMask& mask) {
    return mask.__to_bitset().to_ulong();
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
    Vectors cross(const Vectors& other) const {
        return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
    }
    Floats l1_norm() const { return abs(x) + abs(y) + abs(z); }
    /// A vector of length 0 stays so.
    Vectors unit() const { return *this * (1 / sqrt(dot(*this) + 1e-30F)); }
    Vectors mixed(const Vectors& other, const Floats& fraction) const {
        return *this + (other - *this) * fraction;
    }
    Floats largest() const { return max(x, max(y, z)); }
    Floats mean() const { return (x + y + z) / 3; }
    const Floats& operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    Vec3f lane(int index) const { return {x[index], y[index], z[index]}; }

    Floats x;
    Floats y;
    Floats z;
};

inline Vectors choose(const LaneMask& mask, const Vectors& if_set, const Vectors& otherwise) {
    return {choose(mask, if_set.x, otherwise.x), choose(mask, if_set.y, otherwise.y),
            choose(mask, if_set.z, otherwise.z)};
}
inline Vectors operator*(const glm::mat3& matrix, const Vectors& vectors) {
    return Vectors(matrix[0]) * vectors.x + Vectors(matrix[1]) * vectors.y + Vectors(matrix[2]) * vectors.z;
}

/// An array index in each lane.
class LaneIndices {
public:
    explicit LaneIndices(const Ints& indices)
        : indices_(from_lanes(indices)), are_same_(all_of(indices == indices[0])) {}

    std::uint32_t operator[](int lane) const { return indices_[lane]; }
    Floats gather(const float* items) const {
        return are_same_ ? Floats(items[indices_[0]])
                         : Floats([&](int lane) { return items[indices_[lane]]; });
    }
    Vectors gather(const Vec3f* items) const {
        if (are_same_) return items[indices_[0]];
        return {Floats([&](int lane) { return items[indices_[lane]].x; }),
                Floats([&](int lane) { return items[indices_[lane]].y; }),
                Floats([&](int lane) { return items[indices_[lane]].z; })};
    }
    /// The point indices at one corner of the indexed triangles or bonds.
    template <std::size_t Corners>
    LaneIndices corner(const std::array<std::uint32_t, Corners>* items, int which) const {
        LaneIndices corners = *this;
        for (int lane = 0; lane < packet_size; ++lane) corners.indices_[lane] = items[indices_[lane]][which];
        return corners;
    }

private:
    Packet<std::uint32_t> indices_;
    bool are_same_;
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

}  // namespace oscar::renderers
