#include "base/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>
// It puts in the same functions with the processor's widest vectors.
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include <memory>

#include "base/for_each_block.hpp"
#include "base/hash_chunks.hpp"
#include "base/linux/mapping.hpp"

namespace oscar::inline base {
namespace {

#ifdef __x86_64__
[[gnu::target("avx")]] void zero_upper_halves() {
    __builtin_ia32_vzeroupper();
}
#endif

/// The library leaves the upper halves of the vector registers in use. Until they are cleared, each SSE
/// instruction of that thread waits for its register's last value, and arithmetic may take twice as long.
void clear_wide_registers() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) zero_upper_halves();
#endif
}

}  // namespace

std::string Digest::hex() const {
    return fmt::format("{:016x}{:016x}", high, low);
}

Digest hash_bytes(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    clear_wide_registers();
    return {.high = hash.high64, .low = hash.low64};
}

Digest hash_in_blocks(std::string_view bytes) {
    constexpr std::size_t block_size = 4 << 20;
    if (bytes.size() <= block_size) return hash_bytes(bytes);
    const auto hash_block = [&](Block block) {
        const std::string_view own = bytes.substr(block.begin, block.size());
        const Digest hash = hash_bytes(own);
        release_mapped(own);
        return hash;
    };
    return hash_items(map_blocks(bytes.size(), hash_block, block_size));
}

Digest hash_chunks(const std::function<std::string(std::size_t)>& get_chunk) {
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), &XXH3_freeState);
    if (!state) throw std::bad_alloc();
    XXH3_128bits_reset(state.get());
    std::size_t number = 0;
    for (std::string chunk = get_chunk(0); !chunk.empty(); chunk = get_chunk(++number))
        XXH3_128bits_update(state.get(), chunk.data(), chunk.size());
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    clear_wide_registers();
    return {.high = hash.high64, .low = hash.low64};
}

}  // namespace oscar::inline base
