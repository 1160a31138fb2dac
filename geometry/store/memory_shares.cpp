#include "geometry/store/memory_shares.hpp"

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"

namespace oscar::geometry {

Cache::Limits limits_for(std::size_t needed) {
    return {.always_held = needed, .max_held = max_held_steps, .max_bytes = memory_budget() / 256};
}

bool is_large_step(std::uint64_t bytes) {
    constexpr std::uint64_t bytes_for_a_thread = 16 << 20;
    return bytes > bytes_for_a_thread * thread_count() || bytes * thread_count() > memory_budget() / 4;
}

void for_each_step(std::size_t count, std::uint64_t step_bytes,
                   const std::function<void(std::size_t)>& work) {
    if (!is_large_step(step_bytes)) return for_each_index(count, work);
    for (std::size_t index = 0; index < count; ++index) {
        check_interrupt();
        work(index);
    }
}

bool may_keep_for_frames(std::size_t count, std::uint64_t bytes, std::uint64_t own_bytes) {
    // The first is read for every still and film.
    return count < max_held_steps && bytes + own_bytes <= memory_budget() / (count == 0 ? 2 : 32);
}

}  // namespace oscar::geometry
