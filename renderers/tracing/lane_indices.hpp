// Reads an item of an array into each lane.

#if defined(OSCAR_LANE_INDICES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LANE_INDICES
#undef OSCAR_LANE_INDICES
#else
#define OSCAR_LANE_INDICES
#endif

#include <cstring>
#include <span>

#include "renderers/tracing/lane_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
/// Sixteen bytes of every fourth item, side by side.
template <class Tag>
HWY_INLINE hn::Vec<Tag> every_fourth(Tag tag, const auto* items, const std::uint32_t* indices) {
    if constexpr (hn::MaxLanes(Tag()) == 16) {
        return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(items + indices[0]));
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, every_fourth(half, items, indices + hn::MaxLanes(half) / 4),
                           every_fourth(half, items, indices));
    }
}
#endif

/// The four words that start at each indexed item. Whole loads and a transposition take a third as long as
/// the processor's own gathers.
HWY_INLINE std::array<Floats, 4> gather_words(const auto* items, const Packet<std::uint32_t>& indices) {
    std::array<Floats, 4> words;
    for (int i = 0; i < packet_parts; ++i) {
#if HWY_TARGET == HWY_SCALAR
        std::array<float, 4> own;
        std::memcpy(own.data(), items + indices[i], sizeof own);
        for (int word = 0; word < 4; ++word) words[word].part[i] = hn::Set(FloatTag(), own[word]);
#else
        const FloatTag tag;
        const hn::Repartition<std::uint64_t, FloatTag> pairs;
        const auto row = [&](int number) {
            return hn::BitCast(tag, every_fourth(hn::Repartition<std::uint8_t, FloatTag>(), items,
                                                 &indices[i * register_lanes + number]));
        };
        const auto a = row(0), b = row(1), c = row(2), d = row(3);
        const auto front = hn::BitCast(pairs, hn::InterleaveLower(tag, a, b));
        const auto next_front = hn::BitCast(pairs, hn::InterleaveLower(tag, c, d));
        const auto back = hn::BitCast(pairs, hn::InterleaveUpper(tag, a, b));
        const auto next_back = hn::BitCast(pairs, hn::InterleaveUpper(tag, c, d));
        words[0].part[i] = hn::BitCast(tag, hn::InterleaveLower(pairs, front, next_front));
        words[1].part[i] = hn::BitCast(tag, hn::InterleaveUpper(pairs, front, next_front));
        words[2].part[i] = hn::BitCast(tag, hn::InterleaveLower(pairs, back, next_back));
        words[3].part[i] = hn::BitCast(tag, hn::InterleaveUpper(pairs, back, next_back));
#endif
    }
    return words;
}

/// An array index in each lane.
class LaneIndices {
public:
    explicit LaneIndices(const Ints& indices) : indices_(indices) {}

    std::uint32_t operator[](int lane) const { return indices_[lane]; }
    HWY_INLINE Floats gather(const float* items) const {
        const Packet<std::uint32_t> each = from_lanes(indices_);
        return Floats([&](int lane) { return items[each[lane]]; });
    }
    HWY_INLINE Vectors gather(std::span<const Vec3f> items) const { return triples(items); }
    /// The point indices at the corners of the indexed triangles.
    HWY_INLINE std::array<LaneIndices, 3> corners(std::span<const std::array<std::uint32_t, 3>> items) const {
        const Vectors bits = triples(items);
        return {LaneIndices(to_bits(bits.x)), LaneIndices(to_bits(bits.y)), LaneIndices(to_bits(bits.z))};
    }
    /// The point indices at one end of the indexed bonds.
    LaneIndices end(std::span<const std::array<std::uint32_t, 2>> items, int which) const {
        const Packet<std::uint32_t> each = from_lanes(indices_);
        return LaneIndices(Ints([&](int lane) { return static_cast<int>(items[each[lane]][which]); }));
    }

private:
    template <class Item>
    HWY_INLINE Vectors triples(std::span<const Item> items) const {
        static_assert(sizeof(Item) == sizeof(Vec3f));
        const Packet<std::uint32_t> each = from_lanes(indices_);
        if (all_of(indices_ == static_cast<int>(each[0]))) return std::bit_cast<Vec3f>(items[each[0]]);
        // A fourth word would lie beyond the last item.
        if (any_of(indices_ == static_cast<int>(items.size() - 1))) return one_by_one(items.data(), each);
        const std::array<Floats, 4> words = gather_words(items.data(), each);
        return {words[0], words[1], words[2]};
    }
    static HWY_NOINLINE Vectors one_by_one(const auto* items, const Packet<std::uint32_t>& each) {
        GatheredVectors found;
        for (int lane = 0; lane < packet_size; ++lane)
            found.set(lane, std::bit_cast<Vec3f>(items[each[lane]]));
        return found.lanes();
    }

    Ints indices_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
