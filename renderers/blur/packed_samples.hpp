// The compact form in which a picture's samples are kept. What a sample shows is one 64-bit key, of which the
// nearer is the larger, so a depth test is a single maximum. A key of 0 is no sample.

#if defined(OSCAR_PACKED_SAMPLES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PACKED_SAMPLES
#undef OSCAR_PACKED_SAMPLES
#else
#define OSCAR_PACKED_SAMPLES
#endif

#include <cstring>

#include "renderers/tracing/lane_vectors.hpp"
#include "stage/image.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Red, green and blue in linear light, premultiplied, and then alpha.
using Channels = std::array<Floats, 4>;

/// The bytes of `count` pixels of a row, or of a packet if that is fewer.
HWY_INLINE Ints load_pixels(const Image& image, int x, int y, int count) {
    if (count >= packet_size) return Ints::load(reinterpret_cast<const std::int32_t*>(image.pixel(x, y)));
    Packet<std::uint32_t> bytes{};
    std::memcpy(bytes.data(), image.pixel(x, y), count * Image::channels);
    return to_lanes(bytes.data());
}

/// The square roots of the channels of sRGB pixels. A polynomial is quicker than a table.
HWY_INLINE Channels roots_of_pixels(const Ints& bytes) {
    const auto root = [&](int shift, const Floats& scale) {
        const Floats encoded = min(to_floats(bytes >> shift & 255) * scale, 1);
        const Floats s = sqrt(encoded);
        return choose(encoded > 0.04045F,
                      (((-0.0756562F * s + 0.4811819F) * s + 0.5683690F) * s - 0.0039729F) * s + 0.0300781F,
                      s * 0.278207F);
    };
    const Floats alpha = to_floats(bytes >> 24 & 255);
    if (all_of(alpha == 255)) return {root(0, 1.0F / 255), root(8, 1.0F / 255), root(16, 1.0F / 255), 1};
    const Floats scale = 1 / max(alpha, 1);
    const Floats weight = sqrt(alpha * (1.0F / 255));
    return {root(0, scale) * weight, root(8, scale) * weight, root(16, scale) * weight, weight};
}

/// The halves of a packet of keys. The lower has the square roots of the colour, in 10 bits each. The upper
/// has 17 bits of inverse depth, 6 of softness and 8 of alpha.
struct SampleKeys {
    static constexpr int max_softness = 63;
    static constexpr float max_root = 1023;

    static HWY_INLINE Ints depth_bits(const Floats& distance, const Floats& softness) {
        const Ints depth = (to_bits(clamped(distance, 0x1p-16F, 0x1.FFp15F)) - to_bits(0x1p-16F)) >> 11;
        return (Ints(0x1FFFF) - depth) << 14 | truncated(clamped(softness + 0.5F, 0, max_softness)) << 8;
    }
    static HWY_INLINE SampleKeys of_roots(const Channels& roots, const Ints& depths) {
        const auto root = [&](int i) { return truncated(roots[i] * max_root + 0.5F); };
        return {root(0) | root(1) << 10 | root(2) << 20,
                depths | truncated(roots[3] * roots[3] * 255 + 0.5F)};
    }
    static HWY_INLINE SampleKeys load(const std::uint64_t* keys) {
        SampleKeys halves;
        for (int i = 0; i < packet_parts; ++i)
            hn::LoadInterleaved2(IntTag(), reinterpret_cast<const std::int32_t*>(keys + i * register_lanes),
                                 halves.lower.part[i], halves.upper.part[i]);
        return halves;
    }
    HWY_INLINE void store(std::uint64_t* keys) const {
        for (int i = 0; i < packet_parts; ++i)
            hn::StoreInterleaved2(lower.part[i], upper.part[i], IntTag(),
                                  reinterpret_cast<std::int32_t*>(keys + i * register_lanes));
    }

    HWY_INLINE LaneMask are_empty() const { return upper == 0; }
    HWY_INLINE Floats root(int channel) const { return to_floats(lower >> 10 * channel & 1023); }
    HWY_INLINE Floats alpha() const { return to_floats(upper & 255); }
    HWY_INLINE Floats softness() const { return to_floats(upper >> 8 & max_softness); }

    Ints lower;
    Ints upper;
};

HWY_INLINE SampleKeys choose(const LaneMask& mask, const SampleKeys& if_set, const SampleKeys& otherwise) {
    return {choose(mask, if_set.lower, otherwise.lower), choose(mask, if_set.upper, otherwise.upper)};
}

/// Shifts are kept in 16 bits, in this fraction of a pixel.
inline constexpr float shift_unit = 1.0F / 64;

/// In the upper half of a word. NaN becomes 0.
HWY_INLINE Ints packed_shift(const Floats& pixels) {
    const Floats units = pixels * (1 / shift_unit);
    return truncated(floor(choose(abs(units) > 0, clamped(units, -32767, 32767), 0) + 0.5F)) << 16;
}

/// A packet of samples. Its shifts are in `shift_unit`, and as in SampleMotion.
struct alignas(64) SamplePacket {
    glm::ivec2 first_place() const { return {places[0] & 255U, places[0] >> 8U & 255U}; }
    HWY_INLINE Floats column() const { return to_floats(to_lanes(places.data()) & 255); }
    HWY_INLINE Floats row() const { return to_floats(to_lanes(places.data()) >> 8 & 255); }
    HWY_INLINE Floats parallax() const { return to_floats(to_lanes(places.data()) >> 16); }
    HWY_INLINE Floats right() const { return to_floats(to_lanes(motions.data()) << 16 >> 16); }
    HWY_INLINE Floats down() const { return to_floats(to_lanes(motions.data()) >> 16); }

    Packet<std::uint64_t> keys;
    Packet<std::uint32_t> places;  ///< The column and row within its patch, and the parallax.
    Packet<std::uint32_t> motions;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
