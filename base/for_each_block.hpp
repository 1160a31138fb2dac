#pragma once

// Parallel loops over long arrays. The blocks depend on the count alone, so a result that is put together in
// their order does not depend on the number of threads.

#include <algorithm>
#include <type_traits>
#include <vector>

#include "base/for_each_index.hpp"

namespace oscar::inline base {

/// The items from `begin` up to `end`.
struct Block {
    std::size_t begin;
    std::size_t end;
    std::size_t number;  ///< Its place among the blocks.

    std::size_t size() const { return end - begin; }
};

inline constexpr std::size_t default_block_size = 1 << 15;

inline std::size_t block_count(std::size_t count, std::size_t size = default_block_size) {
    return (count + size - 1) / size;
}

/// Calls `work` with each block of `count` items.
void for_each_block(std::size_t count, const auto& work, std::size_t size = default_block_size) {
    for_each_index(block_count(count, size), [&](std::size_t number) {
        work(Block{number * size, std::min(count, (number + 1) * size), number});
    });
}

/// Calls `work` with each index below `count`, a block at a time.
void for_each_item(std::size_t count, const auto& work, std::size_t size = default_block_size) {
    const auto work_on_block = [&](Block block) {
        for (std::size_t index = block.begin; index < block.end; ++index) work(index);
    };
    for_each_block(count, work_on_block, size);
}

/// What `work` returns for each block, in order.
auto map_blocks(std::size_t count, const auto& work, std::size_t size = default_block_size) {
    using Result = decltype(work(Block{}));
    static_assert(!std::is_same_v<Result, bool>, "threads cannot share a vector of bits");
    std::vector<Result> results(block_count(count, size));
    for_each_block(count, [&](Block block) { results[block.number] = work(block); }, size);
    return results;
}

/// Whether `test` holds for any index below `count`.
bool any_item(std::size_t count, const auto& test) {
    const std::vector<unsigned> found = map_blocks(count, [&](Block block) {
        unsigned any = 0;  // with no early exit, the loop vectorises
        for (std::size_t index = block.begin; index < block.end; ++index) any |= test(index) ? 1U : 0U;
        return any;
    });
    return std::ranges::count(found, 1U) > 0;
}

}  // namespace oscar::inline base
