// Numbers in the lanes of a vector, on Highway. Rays are traced and shaded in packets, one in each lane.
//
// Code that uses these is compiled once for each instruction set, in a namespace of its own, so its headers
// have guards that Highway's toggle resets. Templates from outside that namespace are compiled for any
// processor: they may hold lanes, but can neither work on them nor get them back from a function.

#if defined(OSCAR_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LANES
#undef OSCAR_LANES
#else
#define OSCAR_LANES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>

#undef OSCAR_LANEWISE
/// The body of a function whose result is `expression` for each register `i` of a packet.
#define OSCAR_LANEWISE(Result, expression)                                \
    Result result;                                                        \
    for (int i = 0; i < packet_parts; ++i) result.part[i] = (expression); \
    return result

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;

inline constexpr int register_lanes = hn::MaxLanes(FloatTag());
/// A packet has room for the eight samples of a pixel, so it takes several registers where they are narrow.
inline constexpr int packet_size = std::max(register_lanes, 8);
inline constexpr int packet_parts = packet_size / register_lanes;

template <class T>
using Packet = std::array<T, packet_size>;

/// Its alignment is stated, since GCC otherwise tells allocators no more than any processor needs.
template <class Tag>
struct alignas(sizeof(hn::Vec<Tag>)) Lanes {
    using Number = hn::TFromD<Tag>;

    Lanes() = default;
    Lanes(Number all) {
        for (auto& one : part) one = hn::Set(Tag(), all);
    }
    explicit Lanes(const std::invocable<int> auto& of_lane) {
        Packet<Number> numbers;
        for (int lane = 0; lane < packet_size; ++lane) numbers[lane] = of_lane(lane);
        *this = load(numbers.data());
    }

    static HWY_INLINE Lanes load(const Number* numbers) {
        OSCAR_LANEWISE(Lanes, hn::LoadU(Tag(), numbers + i * register_lanes));
    }
    HWY_INLINE void store(Number* numbers) const {
        for (int i = 0; i < packet_parts; ++i) hn::StoreU(part[i], Tag(), numbers + i * register_lanes);
    }
    HWY_INLINE Number operator[](int lane) const {
        Packet<Number> numbers;
        store(numbers.data());
        return numbers[lane];
    }

    hn::Vec<Tag> part[packet_parts];
};
using Floats = Lanes<FloatTag>;
using Ints = Lanes<IntTag>;

struct alignas(sizeof(hn::Mask<FloatTag>)) LaneMask {
    LaneMask() = default;
    explicit LaneMask(bool all) {
        for (auto& one : part) one = hn::FirstN(FloatTag(), all ? register_lanes : 0);
    }

    hn::Mask<FloatTag> part[packet_parts];
};

// clang-format off
HWY_INLINE Floats operator+(const Floats& a, const Floats& b) { OSCAR_LANEWISE(Floats, hn::Add(a.part[i], b.part[i])); }
HWY_INLINE Floats operator-(const Floats& a, const Floats& b) { OSCAR_LANEWISE(Floats, hn::Sub(a.part[i], b.part[i])); }
HWY_INLINE Floats operator*(const Floats& a, const Floats& b) { OSCAR_LANEWISE(Floats, hn::Mul(a.part[i], b.part[i])); }
HWY_INLINE Floats operator/(const Floats& a, const Floats& b) { OSCAR_LANEWISE(Floats, hn::Div(a.part[i], b.part[i])); }
HWY_INLINE Floats operator-(const Floats& a) { OSCAR_LANEWISE(Floats, hn::Neg(a.part[i])); }
HWY_INLINE Floats& operator+=(Floats& a, const Floats& b) { return a = a + b; }
HWY_INLINE Floats& operator-=(Floats& a, const Floats& b) { return a = a - b; }
HWY_INLINE Floats& operator*=(Floats& a, const Floats& b) { return a = a * b; }
/// With a NaN, `min` and `max` differ from one processor to another.
HWY_INLINE Floats min(const Floats& a, const Floats& b) { OSCAR_LANEWISE(Floats, hn::Min(a.part[i], b.part[i])); }
HWY_INLINE Floats max(const Floats& a, const Floats& b) { OSCAR_LANEWISE(Floats, hn::Max(a.part[i], b.part[i])); }
HWY_INLINE Floats abs(const Floats& a) { OSCAR_LANEWISE(Floats, hn::Abs(a.part[i])); }
HWY_INLINE Floats sqrt(const Floats& a) { OSCAR_LANEWISE(Floats, hn::Sqrt(a.part[i])); }
/// Good to half a percent.
HWY_INLINE Floats rough_inverse_sqrt(const Floats& a) { OSCAR_LANEWISE(Floats, hn::ApproximateReciprocalSqrt(a.part[i])); }
HWY_INLINE Floats floor(const Floats& a) { OSCAR_LANEWISE(Floats, hn::Floor(a.part[i])); }
HWY_INLINE Floats ceil(const Floats& a) { OSCAR_LANEWISE(Floats, hn::Ceil(a.part[i])); }
HWY_INLINE LaneMask operator<(const Floats& a, const Floats& b) { OSCAR_LANEWISE(LaneMask, hn::Lt(a.part[i], b.part[i])); }
HWY_INLINE LaneMask operator<=(const Floats& a, const Floats& b) { OSCAR_LANEWISE(LaneMask, hn::Le(a.part[i], b.part[i])); }
HWY_INLINE LaneMask operator==(const Floats& a, const Floats& b) { OSCAR_LANEWISE(LaneMask, hn::Eq(a.part[i], b.part[i])); }
HWY_INLINE LaneMask operator>(const Floats& a, const Floats& b) { return b < a; }
HWY_INLINE LaneMask operator>=(const Floats& a, const Floats& b) { return b <= a; }

HWY_INLINE Ints operator+(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::Add(a.part[i], b.part[i])); }
HWY_INLINE Ints operator-(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::Sub(a.part[i], b.part[i])); }
HWY_INLINE Ints operator*(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::Mul(a.part[i], b.part[i])); }
HWY_INLINE Ints operator&(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::And(a.part[i], b.part[i])); }
HWY_INLINE Ints operator|(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::Or(a.part[i], b.part[i])); }
HWY_INLINE Ints operator^(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::Xor(a.part[i], b.part[i])); }
HWY_INLINE Ints operator<<(const Ints& a, const Ints& bits) { OSCAR_LANEWISE(Ints, a.part[i] << bits.part[i]); }
HWY_INLINE Ints operator<<(const Ints& a, int bits) { OSCAR_LANEWISE(Ints, hn::ShiftLeftSame(a.part[i], bits)); }
HWY_INLINE Ints operator>>(const Ints& a, int bits) { OSCAR_LANEWISE(Ints, hn::ShiftRightSame(a.part[i], bits)); }
HWY_INLINE Ints min(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::Min(a.part[i], b.part[i])); }
HWY_INLINE Ints max(const Ints& a, const Ints& b) { OSCAR_LANEWISE(Ints, hn::Max(a.part[i], b.part[i])); }
HWY_INLINE Ints abs(const Ints& a) { OSCAR_LANEWISE(Ints, hn::Abs(a.part[i])); }
HWY_INLINE LaneMask operator<(const Ints& a, const Ints& b) { OSCAR_LANEWISE(LaneMask, hn::RebindMask(FloatTag(), hn::Lt(a.part[i], b.part[i]))); }
HWY_INLINE LaneMask operator==(const Ints& a, const Ints& b) { OSCAR_LANEWISE(LaneMask, hn::RebindMask(FloatTag(), hn::Eq(a.part[i], b.part[i]))); }
HWY_INLINE LaneMask operator>(const Ints& a, const Ints& b) { return b < a; }

HWY_INLINE LaneMask operator&&(const LaneMask& a, const LaneMask& b) { OSCAR_LANEWISE(LaneMask, hn::And(a.part[i], b.part[i])); }
HWY_INLINE LaneMask operator||(const LaneMask& a, const LaneMask& b) { OSCAR_LANEWISE(LaneMask, hn::Or(a.part[i], b.part[i])); }
HWY_INLINE LaneMask operator!(const LaneMask& a) { OSCAR_LANEWISE(LaneMask, hn::Not(a.part[i])); }
HWY_INLINE LaneMask operator!=(const Floats& a, const Floats& b) { return !(a == b); }
HWY_INLINE LaneMask operator!=(const Ints& a, const Ints& b) { return !(a == b); }
HWY_INLINE LaneMask operator<=(const Ints& a, const Ints& b) { return !(b < a); }
HWY_INLINE LaneMask operator>=(const Ints& a, const Ints& b) { return !(a < b); }

HWY_INLINE Floats to_floats(const Ints& a) { OSCAR_LANEWISE(Floats, hn::ConvertTo(FloatTag(), a.part[i])); }
HWY_INLINE Ints truncated(const Floats& a) { OSCAR_LANEWISE(Ints, hn::ConvertTo(IntTag(), a.part[i])); }
HWY_INLINE Floats from_bits(const Ints& a) { OSCAR_LANEWISE(Floats, hn::BitCast(FloatTag(), a.part[i])); }
HWY_INLINE Ints to_bits(const Floats& a) { OSCAR_LANEWISE(Ints, hn::BitCast(IntTag(), a.part[i])); }
HWY_INLINE Ints lane_numbers() { return Ints([](int lane) { return lane; }); }
HWY_INLINE Floats lane_indices() { return Floats([](int lane) { return static_cast<float>(lane); }); }
HWY_INLINE Floats gather(const float* items, const Ints& indices) { OSCAR_LANEWISE(Floats, hn::GatherIndex(FloatTag(), items, indices.part[i])); }
HWY_INLINE Ints gather(const std::int32_t* items, const Ints& indices) { OSCAR_LANEWISE(Ints, hn::GatherIndex(IntTag(), items, indices.part[i])); }
// clang-format on

HWY_INLINE Ints bit_counts(const Ints& bits) {
    OSCAR_LANEWISE(Ints, hn::BitCast(IntTag(), hn::PopulationCount(hn::BitCast(hn::RebindToUnsigned<IntTag>(),
                                                                               bits.part[i]))));
}

HWY_INLINE Floats to_lanes(const float* values) {
    return Floats::load(values);
}
HWY_INLINE Ints to_lanes(const std::uint32_t* values) {
    return Ints::load(reinterpret_cast<const std::int32_t*>(values));
}
HWY_INLINE Packet<float> from_lanes(const Floats& lanes) {
    Packet<float> values;
    lanes.store(values.data());
    return values;
}
HWY_INLINE Packet<std::uint32_t> from_lanes(const Ints& lanes) {
    Packet<std::uint32_t> values;
    lanes.store(reinterpret_cast<std::int32_t*>(values.data()));
    return values;
}

HWY_INLINE Floats choose(const LaneMask& mask, const Floats& if_set, const Floats& otherwise) {
    OSCAR_LANEWISE(Floats, hn::IfThenElse(mask.part[i], if_set.part[i], otherwise.part[i]));
}
/// A template, so that plain numbers choose among floats.
HWY_INLINE Ints choose(const LaneMask& mask, const std::same_as<Ints> auto& if_set, const Ints& otherwise) {
    return to_bits(choose(mask, from_bits(if_set), from_bits(otherwise)));
}
/// NaN becomes `low`.
HWY_INLINE Floats clamped(const Floats& lanes, float low, float high) {
    return choose(lanes > low, min(lanes, high), low);
}

/// A bit for each lane, with the first lane lowest.
HWY_INLINE unsigned bits_of(const LaneMask& mask) {
    unsigned bits = 0;
    for (int i = 0; i < packet_parts; ++i) {
        std::array<std::uint8_t, 8> bytes{};
        hn::StoreMaskBits(FloatTag(), mask.part[i], bytes.data());
        // Reading more bytes than were written would stall.
        std::conditional_t<(register_lanes > 8), std::uint16_t, std::uint8_t> own;
        std::memcpy(&own, bytes.data(), sizeof own);
        bits |= unsigned{own} << (i * register_lanes);
    }
    return bits;
}
HWY_INLINE bool any_of(const LaneMask& mask) {
    return bits_of(mask) != 0;
}
HWY_INLINE bool none_of(const LaneMask& mask) {
    return bits_of(mask) == 0;
}
HWY_INLINE bool all_of(const LaneMask& mask) {
    return bits_of(mask) == (1U << packet_size) - 1;
}

HWY_INLINE float hmin(const Floats& lanes) {
    auto least = lanes.part[0];
    for (int i = 1; i < packet_parts; ++i) least = hn::Min(least, lanes.part[i]);
    return hn::GetLane(hn::MinOfLanes(FloatTag(), least));
}
HWY_INLINE float hmax(const Floats& lanes) {
    return -hmin(-lanes);
}
HWY_INLINE float hsum(const Floats& lanes) {
    auto sum = lanes.part[0];
    for (int i = 1; i < packet_parts; ++i) sum = hn::Add(sum, lanes.part[i]);
    return hn::GetLane(hn::SumOfLanes(FloatTag(), sum));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
