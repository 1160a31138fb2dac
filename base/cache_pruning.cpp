#include "base/cache_pruning.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <functional>

#include "base/atomic_file.hpp"
#include "base/file.hpp"
#include "base/keyed_store.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::inline base {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view limit_heading = "OSCAR cache, version 1. Its limit in bytes:\n";

std::optional<Digest> parse_key(const std::string& name) {
    Digest key;
    if (name.size() != 32) return std::nullopt;
    std::from_chars(name.data(), &name[16], key.high, 16);
    std::from_chars(&name[16], &name[32], key.low, 16);
    return key.hex() == name ? std::optional(key) : std::nullopt;
}

std::vector<fs::path> list_folder(const fs::path& folder) {
    std::vector<fs::path> found;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure))
        found.push_back(entry->path());
    return found;
}

void for_each_entry(const std::string& cache, const char* section,
                    const std::function<void(CacheEntry)>& visit) {
    for (const fs::path& folder : list_folder(fs::path(cache) / section)) {
        for (const fs::path& path : list_folder(folder)) {
            const std::string name = path.filename();
            const std::optional<Digest> key = parse_key(name);
            struct stat status{};
            if (!key) remove_if_abandoned(path, true);
            if (!key || name.substr(0, 2) != folder.filename() || lstat(path.c_str(), &status) != 0 ||
                !S_ISREG(status.st_mode))
                continue;
            visit({path, section, *key, static_cast<std::uint64_t>(status.st_size),
                   status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec});
        }
    }
}

/// Sums without listing the entries: for a long film, the list would dominate memory use.
std::uint64_t bytes_in(const std::string& cache) {
    std::uint64_t total = 0;
    for (const char* name : cache_section::all)
        for_each_entry(cache, name, [&](const CacheEntry& entry) { total += entry.bytes; });
    for (const fs::path& path : list_folder(cache)) remove_if_abandoned(path, false);
    return total;
}

/// A file's clock may lag by a tick.
const std::int64_t started_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch() -
                                                         std::chrono::milliseconds(10))
                                    .count();

struct Growth {
    std::uint64_t limit;
    std::uint64_t unchecked = 0;
    bool has_pruned = false;
};

/// `bytes` is nullopt at the end of a run.
bool watch_growth(const std::string& cache, std::optional<std::uint64_t> bytes) {
    static std::mutex mutex;
    static std::map<std::string, Growth> growths;
    const std::scoped_lock lock(mutex);
    const std::string path = fs::absolute(cache);
    auto known = growths.find(path);
    if (known == growths.end()) known = growths.emplace(path, Growth{cache_limit(cache)}).first;
    Growth& growth = known->second;
    growth.unchecked += bytes.value_or(0);
    // A scan costs a system call per file, so the cache may grow by a margin between scans.
    const std::uint64_t margin = growth.limit / 20;
    if (growth.unchecked > (bytes ? margin : 0)) {
        growth.unchecked = 0;
        growth.has_pruned |=
            prune_cache(cache, growth.limit - margin, growth.limit - 3 * margin, started_ns).entries > 0;
    }
    const bool has_pruned = growth.has_pruned;
    if (!bytes) growths.erase(known);
    return has_pruned;
}

}  // namespace

std::vector<CacheEntry> entries_in_section(const std::string& cache, const char* section) {
    std::vector<CacheEntry> entries;
    for_each_entry(cache, section, [&](CacheEntry entry) { entries.push_back(std::move(entry)); });
    return entries;
}

std::vector<CacheEntry> all_cache_entries(const std::string& cache) {
    std::vector<CacheEntry> entries;
    for (const char* name : cache_section::all)
        std::ranges::move(entries_in_section(cache, name), std::back_inserter(entries));
    for (const fs::path& path : list_folder(cache)) remove_if_abandoned(path, false);
    return entries;
}

bool drop_entry(const std::string& path, const Digest& key) {
    return is_entry(path, key) && unlink(path.c_str()) == 0;
}

std::uint64_t cache_limit(const std::string& cache) {
    const std::string path = cache + "/oscar-limit.txt";
    const std::string text = access(path.c_str(), R_OK) == 0 ? read_file(path) : "";
    const auto stated = text.starts_with(limit_heading)
                            ? parse_bytes(trimmed(std::string_view(text).substr(limit_heading.size())))
                            : std::nullopt;
    return stated.value_or(10'000'000'000);
}

void set_cache_limit(const std::string& cache, std::uint64_t bytes) {
    if (cache_limit(cache) == bytes) return;
    if (const std::string path = cache + "/oscar-limit.txt";
        stamp_of(path) && !read_file(path).starts_with(limit_heading))
        throw Error("the cache's limit belongs here, but OSCAR did not write this file").in_file(path);
    write_file(cache + "/oscar-limit.txt", fmt::format("{}{}\n", limit_heading, bytes));
    note_cache_growth(cache, 1);
}

CacheUsage prune_cache(const std::string& cache, std::uint64_t max_bytes, std::uint64_t target_bytes,
                       std::int64_t protected_since_ns) {
    if (bytes_in(cache) <= max_bytes) return {};
    std::vector<CacheEntry> entries = all_cache_entries(cache);
    // With its stretches and its record, a film that is larger than the limit is still not drawn again.
    std::ranges::sort(entries, {}, [&](const CacheEntry& entry) {
        return std::pair(entry.used_ns >= protected_since_ns && (entry.section == cache_section::segments ||
                                                                 entry.section == cache_section::films),
                         entry.used_ns);
    });
    std::uint64_t total = 0;
    std::uint64_t geometry_bytes = 0;
    for (const CacheEntry& entry : entries) {
        total += entry.bytes;
        geometry_bytes += entry.section == cache_section::geometry ? entry.bytes : 0;
    }
    CacheUsage dropped;
    if (total <= max_bytes) return dropped;
    // Geometry is far larger than the frames made of it, and would push them all out.
    for (const CacheEntry& entry : entries) {
        if (entry.section == cache_section::geometry && geometry_bytes - dropped.bytes > target_bytes / 2 &&
            total - dropped.bytes > target_bytes && drop_entry(entry.path, entry.key))
            dropped.add(entry.bytes);
    }
    for (const CacheEntry& entry : entries) {
        if (entry.section != cache_section::archives && total - dropped.bytes > target_bytes &&
            drop_entry(entry.path, entry.key))
            dropped.add(entry.bytes);
    }
    return dropped;
}

void note_cache_growth(const std::string& cache, std::uint64_t bytes) {
    watch_growth(cache, bytes);
}

bool finish_cache_pruning(const std::string& cache) {
    return !cache.empty() && watch_growth(cache, std::nullopt);
}

}  // namespace oscar::inline base
