#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/hash.hpp"

namespace oscar {

class File;
class Notices;

/// Bytes kept on disk under a key, on one shelf of a cache: what is missing is not found, what is damaged is
/// dropped, and a store that cannot be written gives one warning. Safe for many threads and processes.
///
/// An entry is the file `CACHE/SHELF/k0k1/KEY`: the eight bytes `OSCAR\0\0\1`, of which the last is the
/// version, the key, the hash of the payload (each two little-endian 64-bit words, the high one first), and
/// the payload. Its modification time is that of its last use.
class KeyedStore {
public:
    using Entries = std::map<Digest, std::string>;
    /// Gives each piece of a payload by its number, and after the last an empty one.
    using Pieces = std::function<std::string(std::size_t)>;
    static constexpr std::size_t header_size = 8 + 2 * sizeof(Digest);

    /// With an empty `cache`, it keeps nothing.
    KeyedStore(std::string cache, const char* shelf, Notices& notices)
        : cache_(std::move(cache)), shelf_(shelf), notices_(notices) {}

    bool is_writable() const { return is_on_disk() || remembers_; }
    /// It then leaves its folder just as it is.
    void stop_writing() { read_only_ = true; }

    std::optional<std::string> find(const Digest& key) const;
    void keep(const Digest& key, std::string_view payload);
    /// These two are for a payload that is too large to hold, so it is not remembered. Null if it is not
    /// found.
    std::shared_ptr<File> open(const Digest& key) const;
    void keep_pieces(const Digest& key, const Pieces& pieces);
    /// Without reading it. This counts as a use.
    bool has(const Digest& key) const;
    std::string path_of(const Digest& key) const;

    /// From now on it also holds in memory these, and whatever it finds or keeps.
    void remember(Entries known = {});
    Entries remembered() const;

private:
    bool is_on_disk() const { return !cache_.empty() && !read_only_; }
    void drop_damaged(const Digest& key) const;
    void write_entry(const Digest& key, const Digest& hash, const Pieces& pieces);

    std::string cache_;
    const char* shelf_;
    Notices& notices_;
    std::atomic<bool> read_only_ = false;
    std::atomic<bool> remembers_ = false;
    mutable std::mutex mutex_;
    mutable Entries memory_;
};

enum class EntryState : std::uint8_t { sound, damaged, of_later_version, foreign };

/// Whether its header shows it to be ours, damaged or not.
bool is_entry(const std::string& path, const Digest& key);
/// It reads the payload piece by piece. `foreign` also if it cannot be read.
EntryState check_entry(const std::string& path, const Digest& key);
/// The same, and `file` is set if it is sound.
EntryState open_entry(const std::string& path, const Digest& key, std::shared_ptr<File>& file);

}  // namespace oscar
