#include "base/keyed_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/archive.hpp"
#include "base/atomic_file.hpp"
#include "base/cache_pruning.hpp"
#include "base/file.hpp"
#include "base/hash_chunks.hpp"
#include "base/notices.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {

namespace {

constexpr std::string_view magic("OSCAR\0\0\1", 8);
constexpr std::size_t header_size = KeyedStore::header_size;

std::string header_for(const Digest& key, const Digest& hash) {
    return std::string(magic) + to_bytes(key, hash);
}

/// With no `hash_payload`, it looks only at the header.
EntryState state_of(const File& file, const Digest& key, const std::function<Digest()>& hash_payload) {
    const std::string header = file.read(0, header_size);
    const std::string start = std::string(magic) + to_bytes(key);
    // Either the magic bytes or the key identify an entry. A power cut can leave it empty, or all zeros.
    const bool is_ours = header.starts_with(magic.substr(0, magic.size() - 1)) ||
                         header.find(start.substr(magic.size())) == magic.size() ||
                         start.starts_with(header) || header.find_first_not_of('\0') == std::string::npos;
    if (!is_ours) return EntryState::foreign;
    if (header.size() < header_size) return EntryState::damaged;
    if (!hash_payload) return EntryState::valid;
    const std::string expected = header_for(key, hash_payload());
    if (header == expected) return EntryState::valid;
    const std::size_t version = magic.size() - 1;
    const bool is_later = header[version] > magic[version] &&
                          header.substr(0, version) == expected.substr(0, version) &&
                          header.substr(magic.size()) != expected.substr(magic.size());
    return is_later ? EntryState::newer_version : EntryState::damaged;
}

/// With no `payload` to fill, it looks only at the header.
EntryState read_entry(const std::string& path, const Digest& key, std::string* payload) {
    try {
        const File file = File::open(path);
        if (payload == nullptr) return state_of(file, key, {});
        return state_of(file, key, [&] {
            *payload = file.read(header_size, file.size() - header_size);
            return hash_bytes(*payload);
        });
    } catch (const Error&) {
        return EntryState::foreign;
    }
}

}  // namespace

bool is_entry(const std::string& path, const Digest& key) {
    return read_entry(path, key, nullptr) != EntryState::foreign;
}

EntryState check_entry(const std::string& path, const Digest& key) {
    std::shared_ptr<File> unused;
    return open_entry(path, key, unused);
}

EntryState open_entry(const std::string& path, const Digest& key, std::shared_ptr<File>& file) {
    constexpr std::uint64_t chunk_size = 1 << 16;
    try {
        File opened = File::open(path);
        const EntryState state = state_of(opened, key, [&] {
            return hash_chunks([&](std::size_t number) {
                return opened.read(header_size + number * chunk_size, chunk_size);
            });
        });
        if (state == EntryState::valid) file = std::make_shared<File>(std::move(opened));
        return state;
    } catch (const Error&) {
        return EntryState::foreign;
    }
}

std::string KeyedStore::path_of(const Digest& key) const {
    const std::string name = key.hex();
    return cache_ + "/" + section_ + "/" + name.substr(0, 2) + "/" + name;
}

bool KeyedStore::has(const Digest& key) const {
    if (cache_.empty()) return false;
    const std::string path = path_of(key);
    return (!read_only_ && utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0) ||
           access(path.c_str(), R_OK) == 0;
}

std::optional<std::string> KeyedStore::find(const Digest& key) const {
    if (uses_memory_) {
        const std::scoped_lock lock(mutex_);
        if (const auto known = memory_.find(key); known != memory_.end()) return known->second;
    }
    if (!has(key)) return std::nullopt;
    std::string payload;
    const EntryState state = read_entry(path_of(key), key, &payload);
    if (state == EntryState::damaged) drop_damaged(key);
    if (state != EntryState::valid) return std::nullopt;
    if (uses_memory_) {
        const std::scoped_lock lock(mutex_);
        memory_[key] = payload;
    }
    return payload;
}

std::shared_ptr<File> KeyedStore::open(const Digest& key) const {
    std::shared_ptr<File> file;
    if (has(key) && open_entry(path_of(key), key, file) == EntryState::damaged) drop_damaged(key);
    return file;
}

void KeyedStore::drop_damaged(const Digest& key) const {
    if (!read_only_ && unlink(path_of(key).c_str()) == 0)
        notices_.note(
            Diagnostic("damaged entries of this cache are dropped, and made again").in_file(cache_));
}

void KeyedStore::store(const Digest& key, std::string_view payload) {
    if (uses_memory_) {
        const std::scoped_lock lock(mutex_);
        memory_[key] = payload;
    }
    constexpr std::size_t chunk_size = 1 << 20;
    if (is_on_disk())
        write_entry(key, hash_bytes(payload), [&](std::size_t number) {
            return std::string(payload.substr(std::min(number * chunk_size, payload.size()), chunk_size));
        });
}

void KeyedStore::store_chunks(const Digest& key, const ChunkSource& chunks) {
    if (is_on_disk()) write_entry(key, hash_chunks(chunks), chunks);
}

void KeyedStore::write_entry(const Digest& key, const Digest& hash, const ChunkSource& chunks) {
    if (has_changed_file()) return;
    try {
        AtomicFile entry(path_of(key));
        std::uint64_t size = 0;
        {  // Other machines see all of a file only once it is closed.
            File draft = File::create(entry.draft_path());
            std::size_t number = 0;
            for (std::string chunk = header_for(key, hash); !chunk.empty(); chunk = chunks(number++))
                draft.append(chunk);
            size = draft.size();
        }
        entry.publish();
        note_cache_growth(cache_, size);
    } catch (const Error& error) {
        if (read_only_.exchange(true)) return;
        notices_.warn(Diagnostic("going on without this cache: " + error.message)
                          .in_file(cache_)
                          .hint("choose another folder with --cache, or none with --no-cache"));
    }
}

void KeyedStore::enable_memory_cache(Entries known) {
    const std::scoped_lock lock(mutex_);
    memory_ = std::move(known);
    uses_memory_ = true;
}

KeyedStore::Entries KeyedStore::memory_entries() const {
    const std::scoped_lock lock(mutex_);
    return memory_;
}

}  // namespace oscar::inline base
