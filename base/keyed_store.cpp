#include "base/keyed_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/archive.hpp"
#include "base/atomic_file.hpp"
#include "base/cache_room.hpp"
#include "base/file.hpp"
#include "base/notices.hpp"

namespace oscar {

namespace {

constexpr std::string_view magic("OSCAR\0\0\1", 8);
constexpr std::size_t header_size = magic.size() + 2 * sizeof(Digest);

std::string header_for(const Digest& key, std::string_view payload) {
    return std::string(magic) + to_bytes(key, hash_bytes(payload));
}

}  // namespace

EntryState examine_entry(const std::string& path, const Digest& key, std::string* payload) {
    try {
        const File file = File::open(path);
        const std::string header = file.read(0, header_size);
        const std::string start = std::string(magic) + to_bytes(key);
        // Either half of its start shows whose it is. A power cut can leave it empty, or all zeros.
        const bool is_ours = header.starts_with(magic.substr(0, magic.size() - 1)) ||
                             header.find(start.substr(magic.size())) == magic.size() ||
                             start.starts_with(header) || header.find_first_not_of('\0') == std::string::npos;
        if (!is_ours) return EntryState::foreign;
        if (header.size() < header_size) return EntryState::damaged;
        if (payload == nullptr) return EntryState::sound;
        *payload = file.read(header_size, file.size() - header_size);
        const std::string expected = header_for(key, *payload);
        if (header == expected) return EntryState::sound;
        const std::size_t version = magic.size() - 1;
        const bool is_later = header[version] > magic[version] &&
                              header.substr(0, version) == expected.substr(0, version) &&
                              header.substr(magic.size()) != expected.substr(magic.size());
        return is_later ? EntryState::of_later_version : EntryState::damaged;
    } catch (const Error&) {
        return EntryState::foreign;
    }
}

std::string KeyedStore::path_of(const Digest& key) const {
    const std::string name = key.hex();
    return cache_ + "/" + shelf_ + "/" + name.substr(0, 2) + "/" + name;
}

bool KeyedStore::has(const Digest& key) const {
    if (cache_.empty()) return false;
    const std::string path = path_of(key);
    return (!read_only_ && utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0) ||
           access(path.c_str(), R_OK) == 0;
}

std::optional<std::string> KeyedStore::find(const Digest& key) const {
    if (remembers_) {
        const std::scoped_lock lock(mutex_);
        if (const auto known = memory_.find(key); known != memory_.end()) return known->second;
    }
    if (!has(key)) return std::nullopt;
    std::string payload;
    const EntryState state = examine_entry(path_of(key), key, &payload);
    if (state == EntryState::damaged && !read_only_ && unlink(path_of(key).c_str()) == 0)
        notices_.note(Error("damaged entries of this cache are dropped, and made again").in_file(cache_));
    if (state != EntryState::sound) return std::nullopt;
    if (remembers_) {
        const std::scoped_lock lock(mutex_);
        memory_[key] = payload;
    }
    return payload;
}

void KeyedStore::keep(const Digest& key, std::string_view payload) {
    if (remembers_) {
        const std::scoped_lock lock(mutex_);
        memory_[key] = payload;
    }
    if (!is_on_disk()) return;
    try {
        write_file(path_of(key), header_for(key, payload).append(payload));
        note_cache_growth(cache_, header_size + payload.size());
    } catch (const Error& error) {
        if (read_only_.exchange(true)) return;
        notices_.warn(Error("going on without this cache: " + error.message)
                          .in_file(cache_)
                          .hint("choose another folder with --cache, or none with --no-cache"));
    }
}

void KeyedStore::remember(Entries known) {
    const std::scoped_lock lock(mutex_);
    memory_ = std::move(known);
    remembers_ = true;
}

KeyedStore::Entries KeyedStore::remembered() const {
    const std::scoped_lock lock(mutex_);
    return memory_;
}

}  // namespace oscar
