#include "base/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <memory>

#include "base/hash_chunks.hpp"

namespace oscar::inline base {

std::string Digest::hex() const {
    return fmt::format("{:016x}{:016x}", high, low);
}

Digest hash_bytes(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {.high = hash.high64, .low = hash.low64};
}

Digest hash_chunks(const std::function<std::string(std::size_t)>& get_chunk) {
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), &XXH3_freeState);
    if (!state) throw std::bad_alloc();
    XXH3_128bits_reset(state.get());
    std::size_t number = 0;
    for (std::string chunk = get_chunk(0); !chunk.empty(); chunk = get_chunk(++number))
        XXH3_128bits_update(state.get(), chunk.data(), chunk.size());
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    return {.high = hash.high64, .low = hash.low64};
}

}  // namespace oscar::inline base
