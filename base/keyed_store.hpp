#pragma once

// A key-value store on disk, in one section of the cache. Safe for many threads and processes.

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/hash.hpp"

namespace oscar::inline base {

class File;
class Notices;

/// Damaged entries are dropped, and a store that cannot be written gives one warning.
///
/// An entry is the file `CACHE/SECTION/k0k1/KEY`: the eight bytes `OSCAR\0\0\1`, of which the last is the
/// version, the key, the hash of the payload (each two little-endian 64-bit words, the high one first), and
/// the payload. Its modification time is that of its last use.
class KeyedStore {
public:
    using Entries = std::map<Digest, std::string>;
    /// Gives a payload's chunks by number, and an empty string after the last.
    using ChunkSource = std::function<std::string(std::size_t)>;
    static constexpr std::size_t header_size = 8 + 2 * sizeof(Digest);

    /// With an empty `cache`, nothing is stored on disk.
    KeyedStore(std::string cache, const char* section, Notices& notices)
        : cache_(std::move(cache)), section_(section), notices_(notices) {}

    bool is_writable() const { return is_on_disk() || uses_memory_; }
    /// From now on nothing on disk is added, removed or touched.
    void stop_writing() { read_only_ = true; }

    std::optional<std::string> find(const Digest& key) const;
    void store(const Digest& key, std::string_view payload);
    /// Streaming forms for large payloads, which bypass the memory cache. `open` gives null on a miss.
    std::shared_ptr<File> open(const Digest& key) const;
    void store_chunks(const Digest& key, const ChunkSource& chunks);
    /// Tests for the entry's file without reading it. This counts as a use.
    bool has(const Digest& key) const;
    std::string path_of(const Digest& key) const;

    /// From now on, entries that are found or stored are also held in memory, starting with `known`.
    void enable_memory_cache(Entries known = {});
    Entries memory_entries() const;

private:
    bool is_on_disk() const { return !cache_.empty() && !read_only_; }
    void drop_damaged(const Digest& key) const;
    void write_entry(const Digest& key, const Digest& hash, const ChunkSource& chunks);

    std::string cache_;
    const char* section_;
    Notices& notices_;
    std::atomic<bool> read_only_ = false;
    std::atomic<bool> uses_memory_ = false;
    mutable std::mutex mutex_;
    mutable Entries memory_;
};

enum class EntryState : std::uint8_t { valid, damaged, newer_version, foreign };

/// Whether the file's header shows that OSCAR wrote it, even if it is damaged.
bool is_entry(const std::string& path, const Digest& key);
/// Verifies the payload chunk by chunk. An unreadable file counts as `foreign`.
EntryState check_entry(const std::string& path, const Digest& key);
/// Like `check_entry`, and sets `file` if the entry is valid.
EntryState open_entry(const std::string& path, const Digest& key, std::shared_ptr<File>& file);

}  // namespace oscar::inline base
