#include "base/keyed_store.hpp"

#include <unistd.h>

#include "base/archive.hpp"
#include "base/atomic_file.hpp"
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

std::string KeyedStore::path_of(const Digest& key) const {
    const std::string name = key.hex();
    return folder_ + "/" + name.substr(0, 2) + "/" + name;
}

std::optional<std::string> KeyedStore::find(const Digest& key) const {
    if (folder_.empty()) return std::nullopt;
    const std::string path = path_of(key);
    if (access(path.c_str(), R_OK) != 0) return std::nullopt;
    try {
        const File file = File::open(path);
        if (file.size() < header_size) return std::nullopt;
        std::string payload = file.read(header_size, file.size() - header_size);
        if (file.read(0, header_size) != header_for(key, payload)) return std::nullopt;
        return payload;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void KeyedStore::keep(const Digest& key, std::string_view payload) {
    if (!is_writable()) return;
    try {
        write_file(path_of(key), header_for(key, payload).append(payload));
    } catch (const Error& error) {
        if (read_only_.exchange(true)) return;
        notices_.warn(Error("going on without this cache: " + error.message)
                          .in_file(folder_)
                          .hint("choose another folder with --cache, or none with --no-cache"));
    }
}

}  // namespace oscar
