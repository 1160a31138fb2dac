#pragma once

// Sorts, filters and joins long lists of indices on all cores. No result depends on the number of threads.

#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/for_each_block.hpp"

namespace oscar::geometry {

/// Indices in groups, which lie one after another.
struct KeyGroups {
    Buffer<std::uint32_t> items;
    Buffer<std::uint32_t> starts;  ///< Where each group starts in `items`, and then their total.

    std::size_t size() const { return starts.size() - 1; }
    std::span<const std::uint32_t> operator[](std::size_t group) const {
        return {items.data() + starts[group], items.data() + starts[group + 1]};
    }
};

/// A counting sort: for each key below `key_count`, the indices that have it, in ascending order.
KeyGroups grouped_by_key(Buffer<std::uint32_t> keys, std::size_t key_count);

/// The same for the keys `key_of(0)` up to `key_of(count - 1)`.
KeyGroups grouped_by_key(std::size_t count, std::size_t key_count, const auto& key_of) {
    Buffer<std::uint32_t> keys(count);
    for_each_item(count, [&](std::size_t i) { keys[i] = static_cast<std::uint32_t>(key_of(i)); });
    return grouped_by_key(std::move(keys), key_count);
}

/// Where each list would start if they were joined, and then their total.
std::vector<std::size_t> starts_of_lists(const auto& lists) {
    std::vector<std::size_t> starts{0};
    for (const auto& list : lists) starts.push_back(starts.back() + list.size());
    return starts;
}

/// Joins the lists that `map_blocks` gives into a vector or a `Buffer`.
template <class Whole, class List>
Whole joined_lists(std::vector<List> lists) {
    const std::vector<std::size_t> starts = starts_of_lists(lists);
    Whole whole(starts.back());
    for_each_index(lists.size(), [&](std::size_t i) {
        std::ranges::move(lists[i], whole.begin() + static_cast<std::ptrdiff_t>(starts[i]));
    });
    return whole;
}

/// The indices below `count` that pass a test, in ascending order.
template <class Whole = std::vector<std::uint32_t>>
Whole indices_passing(std::size_t count, const auto& test) {
    return joined_lists<Whole>(map_blocks(count, [&](base::Block block) {
        std::vector<std::uint32_t> passed;
        for (std::size_t i = block.begin; i < block.end; ++i) {
            if (test(i)) passed.push_back(static_cast<std::uint32_t>(i));
        }
        return passed;
    }));
}

}  // namespace oscar::geometry
