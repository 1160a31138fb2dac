#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.hpp"

// Keeping a cache within its limit. This goes by the files alone, so any number of runs can share one.

namespace oscar {

namespace shelf {
inline constexpr const char* frames = "frames";
inline constexpr const char* stretches = "stretches";
inline constexpr const char* geometry = "geometry";
inline constexpr const char* indexes = "indexes";
inline constexpr const char* films = "films";
/// Where films' frames have been moved to. These are never pruned.
inline constexpr const char* archives = "archives";
inline constexpr std::array all{frames, stretches, geometry, indexes, films, archives};
}  // namespace shelf

struct CacheEntry {
    std::string path;
    std::string_view shelf;
    Digest key;
    std::uint64_t bytes;
    std::int64_t used_ns;
};

/// The regular files that are named as entries are. It removes what dead runs have left half written.
std::vector<CacheEntry> entries_on(const std::string& cache, const char* shelf);
std::vector<CacheEntry> entries_of(const std::string& cache);
/// Unless OSCAR did not write it.
bool drop_entry(const std::string& path, const Digest& key);

/// In bytes: what was last set for this cache, or else 10 GB.
std::uint64_t cache_limit(const std::string& cache);
void set_cache_limit(const std::string& cache, std::uint64_t bytes);

struct Tally {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;

    void add(std::uint64_t more) { ++entries, bytes += more; }
};

/// If it holds more than `most` bytes, drops what was used longest ago until it holds `left`.
/// Stretches and films that have been used since `spared_from_ns` go last.
Tally prune_cache(const std::string& cache, std::uint64_t most, std::uint64_t left,
                  std::int64_t spared_from_ns = INT64_MAX);
/// Prunes now and then.
void note_cache_growth(const std::string& cache, std::uint64_t bytes);
/// Prunes if this process has added anything. True if it has dropped anything since this was last called.
bool settle_cache(const std::string& cache);

}  // namespace oscar
