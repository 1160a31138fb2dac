// A 3D vector in each lane.

#if defined(OSCAR_LANE_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LANE_VECTORS
#undef OSCAR_LANE_VECTORS
#else
#define OSCAR_LANE_VECTORS
#endif

#include "base/math.hpp"
#include "renderers/tracing/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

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
inline Vectors min(const Vectors& a, const Vectors& b) {
    return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
inline Vectors max(const Vectors& a, const Vectors& b) {
    return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
inline Vectors operator*(const glm::mat3& matrix, const Vectors& vectors) {
    return Vectors(matrix[0]) * vectors.x + Vectors(matrix[1]) * vectors.y + Vectors(matrix[2]) * vectors.z;
}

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

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
