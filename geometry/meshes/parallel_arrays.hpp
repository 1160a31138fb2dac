#pragma once

// Makes long arrays on all cores, with one allocation each.

#include <atomic>
#include <numeric>
#include <span>
#include <utility>

#include "base/buffer.hpp"
#include "base/for_each_block.hpp"

namespace oscar::geometry {

/// The array of `item_at` for each index below `count`.
auto array_of(std::size_t count, const auto& item_at) {
    Buffer<decltype(item_at(count))> items(count);
    for_each_block(count, [&](Block block) {
        auto* const out = items.data();
        for (std::size_t i = block.begin; i < block.end; ++i) out[i] = item_at(i);
    });
    return items;
}

template <class T>
Buffer<T> array_filled(std::size_t count, T value) {
    Buffer<T> items(count);
    for_each_block(count, [&](Block block) { std::fill_n(&items[block.begin], block.size(), value); });
    return items;
}

/// Replaces each size by the sum of those before it, and returns the sum of all.
template <class Size>
Size sizes_to_starts(std::vector<Size>& sizes) {
    Size total{};
    for (Size& size : sizes) total += std::exchange(size, total);
    return total;
}

/// Joins the lists that `list_of` gives for each part.
auto concatenated(const auto& parts, const auto& list_of) {
    std::vector<std::size_t> starts(parts.size());
    std::ranges::transform(parts, starts.begin(),
                           [&](const auto& part) { return std::invoke(list_of, part).size(); });
    using List = std::remove_cvref_t<decltype(std::invoke(list_of, parts[0]))>;
    Buffer<typename List::value_type> all(sizes_to_starts(starts));
    for_each_index(parts.size(), [&](std::size_t i) {
        std::ranges::copy(std::invoke(list_of, parts[i]), all.data() + starts[i]);
    });
    return all;
}

auto concatenated(const auto& lists) {
    return concatenated(lists, std::identity());
}

/// The indices below `count` that pass a test, which is made twice.
Buffer<std::uint32_t> indices_where(std::size_t count, const auto& test) {
    std::vector<std::size_t> starts = map_blocks(count, [&](Block block) {
        std::size_t passed = 0;
        for (std::size_t i = block.begin; i < block.end; ++i) passed += test(i) ? 1 : 0;
        return passed;
    });
    starts.push_back(0);
    Buffer<std::uint32_t> indices(sizes_to_starts(starts));
    for_each_block(count, [&](Block block) {
        const std::size_t end = starts[block.number + 1];
        for (std::size_t i = block.begin, at = starts[block.number]; at < end; ++i) {
            indices[at] = static_cast<std::uint32_t>(i);
            at += test(i) ? 1 : 0;
        }
    });
    return indices;
}

/// Items in the order of their buckets, so that each bucket can be worked on by itself.
template <class T>
struct Buckets {
    Buffer<T> items;
    std::vector<std::size_t> starts;

    std::span<T> operator[](std::size_t bucket) {
        return {items.data() + starts[bucket], items.data() + starts[bucket + 1]};
    }
};

/// Sorts the items of some lists into buckets, in which they keep their order. `for_each_in(list, put)` calls
/// `put(bucket, item)` with each item of a list, and is called twice.
template <class T>
Buckets<T> bucketed(std::size_t list_count, std::size_t bucket_count, const auto& for_each_in) {
    std::vector<std::vector<std::size_t>> places(list_count);
    for_each_index(list_count, [&](std::size_t list) {
        places[list].resize(bucket_count);
        for_each_in(list, [sizes = places[list].data()](std::size_t bucket, const T&) { ++sizes[bucket]; });
    });
    Buckets<T> buckets{.starts = {0}};
    for (std::size_t bucket = 0, total = 0; bucket < bucket_count; ++bucket) {
        for (std::vector<std::size_t>& own : places) total += std::exchange(own[bucket], total);
        buckets.starts.push_back(total);
    }
    buckets.items.resize(buckets.starts.back());
    for_each_index(list_count, [&](std::size_t list) {
        for_each_in(list, [&, next = places[list].data()](std::size_t bucket, const T& item) {
            buckets.items[next[bucket]++] = item;
        });
    });
    return buckets;
}

}  // namespace oscar::geometry
