// A packet as the samples of one pixel or two: each pixel has eight lanes.

#if defined(OSCAR_EIGHTS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_EIGHTS
#undef OSCAR_EIGHTS
#else
#define OSCAR_EIGHTS
#endif

#include "renderers/tracing/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

inline constexpr int eights_in_packet = packet_size / 8;

#if HWY_MAX_BYTES == 64
/// Reads each pixel's eight numbers from where `address_of` says.
template <class Result>
HWY_INLINE Result load_eights(const auto& address_of) {
    const hn::ScalableTag<typename Result::Number> tag;
    const hn::Half<decltype(tag)> half;
    OSCAR_LANEWISE(Result, hn::Combine(tag, hn::LoadU(half, address_of(1)), hn::LoadU(half, address_of(0))));
}

/// Gives each lane the sum of its eight.
HWY_INLINE Floats sums_of_eights(const Floats& lanes) {
    const auto twos = hn::Add(lanes.part[0], hn::SwapAdjacentBlocks(lanes.part[0]));
    const auto fours = hn::Add(twos, hn::Shuffle1032(twos));
    OSCAR_LANEWISE(Floats, hn::Add(fours, hn::Shuffle2301(fours)));
}
#else
template <class Result>
HWY_INLINE Result load_eights(const auto& address_of) {
    return Result::load(address_of(0));
}

HWY_INLINE Floats sums_of_eights(const Floats& lanes) {
    return hsum(lanes);
}
#endif

/// Gives each lane the value of one of its eight.
HWY_INLINE Floats pick_in_eights(const Floats& values, const Ints& which) {
#if HWY_MAX_BYTES >= 32
    const Ints lanes = which + (lane_numbers() & 8);
    OSCAR_LANEWISE(Floats,
                   hn::TableLookupLanes(values.part[i], hn::IndicesFromVec(FloatTag(), lanes.part[i])));
#else
    return gather(from_lanes(values).data(), which);
#endif
}

/// Gives each pixel's lanes one of consecutive numbers.
template <class Result>
HWY_INLINE Result eightfold(const auto* numbers) {
    return choose(lane_numbers() < 8, Result(numbers[0]), Result(numbers[eights_in_packet - 1]));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
