#pragma once

// Keeps the disk cache within its size limit. It relies on the files alone, so any number of runs can share
// one cache. Each section of the cache is a subfolder.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.hpp"

namespace oscar::inline base {

namespace cache_section {
inline constexpr const char* frames = "frames";
inline constexpr const char* segments = "stretches";
inline constexpr const char* geometry = "geometry";
inline constexpr const char* indexes = "indexes";
inline constexpr const char* films = "films";
/// Records of where films' frames have been moved to. This section is never pruned.
inline constexpr const char* archives = "archives";
inline constexpr std::array all{frames, segments, geometry, indexes, films, archives};
}  // namespace cache_section

struct CacheEntry {
    std::string path;
    std::string_view section;
    Digest key;
    std::uint64_t bytes;
    std::int64_t used_ns;
};

/// Lists the regular files that are named like entries, and removes drafts left by dead processes.
std::vector<CacheEntry> entries_in_section(const std::string& cache, const char* section);
std::vector<CacheEntry> all_cache_entries(const std::string& cache);
/// Removes the entry, unless OSCAR did not write it. True if it was removed.
bool drop_entry(const std::string& path, const Digest& key);

/// In bytes: what was last set for this cache, or else 10 GB.
std::uint64_t cache_limit(const std::string& cache);
void set_cache_limit(const std::string& cache, std::uint64_t bytes);

struct CacheUsage {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;

    void add(std::uint64_t more) {
        ++entries;
        bytes += more;
    }
};

/// If the cache exceeds `max_bytes`, drops the least recently used entries until it holds `target_bytes`.
/// Stretches and films used since `protected_since_ns` go last. Gives what was dropped.
CacheUsage prune_cache(const std::string& cache, std::uint64_t max_bytes, std::uint64_t target_bytes,
                       std::int64_t protected_since_ns = INT64_MAX);
/// Counts bytes that were added, and prunes each time they reach a twentieth of the limit.
void note_cache_growth(const std::string& cache, std::uint64_t bytes);
/// Prunes if this process has added anything. True if it has dropped anything since this was last called.
bool finish_cache_pruning(const std::string& cache);

}  // namespace oscar::inline base
