#include "geometry/chemistry/key_groups.hpp"

#include <utility>

#include "base/error.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

// The items are first dealt into ranges of keys, and each range is then sorted within the processor's cache.

namespace oscar::geometry {
namespace {

struct KeyedIndex {
    std::uint32_t key;
    std::uint32_t index;
};

/// Sorts the items by the bits of their keys above `shift`.
Buckets<KeyedIndex> key_ranges(const Buffer<std::uint32_t>& keys, std::size_t key_count, unsigned shift) {
    const std::size_t block_size = std::max(default_block_size, keys.size() / 256);
    const auto deal_block = [&](std::size_t block, const auto& put) {
        const std::size_t end = std::min(keys.size(), (block + 1) * block_size);
        for (std::size_t i = block * block_size; i < end; ++i)
            put(std::size_t{keys[i]} >> shift, KeyedIndex{keys[i], static_cast<std::uint32_t>(i)});
    };
    return bucketed<KeyedIndex>(block_count(keys.size(), block_size), (key_count >> shift) + 1, deal_block);
}

}  // namespace

KeyGroups grouped_by_key(Buffer<std::uint32_t> keys, std::size_t key_count) {
    if (keys.size() > UINT32_MAX) throw Error("over four billion items are too many to sort");
    const std::size_t max_ranges = std::clamp<std::size_t>(keys.size() >> 13U, 1, 1024);
    unsigned shift = 0;
    while ((key_count >> shift) >= max_ranges) ++shift;
    const Buckets<KeyedIndex> ranges = key_ranges(keys, key_count, shift);
    KeyGroups groups{std::move(keys), Buffer<std::uint32_t>(key_count + 1)};
    const auto sort_range = [&](Block own_keys) {
        std::uint32_t* const starts = groups.starts.data();
        const auto begin = static_cast<std::uint32_t>(ranges.starts[own_keys.number]);
        const auto end = static_cast<std::uint32_t>(ranges.starts[own_keys.number + 1]);
        std::fill_n(starts + own_keys.begin, own_keys.size(), 0);
        for (std::uint32_t i = begin; i < end; ++i) ++starts[ranges.items[i].key];
        std::uint32_t total = begin;
        for (std::size_t key = own_keys.begin; key < own_keys.end; ++key) starts[key] = total += starts[key];
        for (std::uint32_t i = end; i-- > begin;)
            groups.items[--starts[ranges.items[i].key]] = ranges.items[i].index;
    };
    for_each_block(key_count + 1, sort_range, std::size_t{1} << shift);
    return groups;
}

}  // namespace oscar::geometry
