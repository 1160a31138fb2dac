#include "geometry/chemistry/key_groups.hpp"

#include <utility>

#include "base/error.hpp"

// The items are first dealt into ranges of keys, and each range is then sorted within the processor's cache.

namespace oscar::geometry {
namespace {

struct KeyedIndex {
    std::uint32_t key;
    std::uint32_t index;
};

/// Items in the order of their keys' upper bits.
struct KeyRanges {
    KeyRanges(const Buffer<std::uint32_t>& keys, std::size_t key_count) : items(keys.size()) {
        const std::size_t max_ranges = std::clamp<std::size_t>(keys.size() >> 13U, 1, 1024);
        while ((key_count >> shift) >= max_ranges) ++shift;
        const std::size_t count = (key_count >> shift) + 1;
        const std::size_t block_size = std::max(default_block_size, keys.size() / 256);
        const auto count_block = [&](Block block) {
            std::vector<std::uint32_t> counts(count);
            for (std::size_t i = block.begin; i < block.end; ++i) ++counts[std::size_t{keys[i]} >> shift];
            return counts;
        };
        std::vector<std::vector<std::uint32_t>> places = map_blocks(keys.size(), count_block, block_size);
        for (std::size_t range = 0; range < count; ++range) {
            starts.push_back(starts.back());
            for (std::vector<std::uint32_t>& own : places)
                starts.back() += std::exchange(own[range], starts.back());
        }
        const auto deal_block = [&](Block block) {
            std::vector<std::uint32_t> next = places[block.number];
            for (std::size_t i = block.begin; i < block.end; ++i)
                items[next[std::size_t{keys[i]} >> shift]++] = {keys[i], static_cast<std::uint32_t>(i)};
        };
        for_each_block(keys.size(), deal_block, block_size);
    }

    unsigned shift = 0;
    Buffer<KeyedIndex> items;
    std::vector<std::uint32_t> starts{0};
};

}  // namespace

KeyGroups grouped_by_key(Buffer<std::uint32_t> keys, std::size_t key_count) {
    if (keys.size() > UINT32_MAX) throw Error("over four billion items are too many to sort");
    const KeyRanges ranges(keys, key_count);
    KeyGroups groups{std::move(keys), Buffer<std::uint32_t>(key_count + 1)};
    const auto sort_range = [&](Block own_keys) {
        std::uint32_t* const starts = groups.starts.data();
        const std::uint32_t begin = ranges.starts[own_keys.number];
        const std::uint32_t end = ranges.starts[own_keys.number + 1];
        std::fill_n(starts + own_keys.begin, own_keys.size(), 0);
        for (std::uint32_t i = begin; i < end; ++i) ++starts[ranges.items[i].key];
        std::uint32_t total = begin;
        for (std::size_t key = own_keys.begin; key < own_keys.end; ++key) starts[key] = total += starts[key];
        for (std::uint32_t i = end; i-- > begin;)
            groups.items[--starts[ranges.items[i].key]] = ranges.items[i].index;
    };
    for_each_block(key_count + 1, sort_range, std::size_t{1} << ranges.shift);
    return groups;
}

}  // namespace oscar::geometry
