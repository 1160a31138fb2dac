#pragma once

// How the process's budget of memory is shared out among the steps and results of runs. Fresh memory is slow
// to come by, so nothing is kept merely because there is room.

#include <cstdint>
#include <functional>

#include "base/cache.hpp"

namespace oscar::geometry {

/// Without a limit on their number, a long run of small steps would take more memory than a short one.
inline constexpr std::size_t max_held_steps = 96;

/// The limits of a cache whose newest `needed` values the next frame may want.
Cache::Limits limits_for(std::size_t needed);

/// Whether one step's loops keep all cores busy, so that working on several at once would only take memory.
bool is_large_step(std::uint64_t bytes);
/// Like `for_each_index`, but large steps go one after another.
void for_each_step(std::size_t count, std::uint64_t step_bytes, const std::function<void(std::size_t)>& work);

/// Whether what was made while the script ran may wait for its frame, beside `count` others of `bytes` in
/// all.
bool may_keep_for_frames(std::size_t count, std::uint64_t bytes, std::uint64_t own_bytes);

}  // namespace oscar::geometry
