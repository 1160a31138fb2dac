#include "base/file_hash.hpp"

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {

std::optional<Digest> hash_of_file(const std::string& path, KeyedStore& known) {
    constexpr std::uint64_t chunk_size = 1 << 20;
    const std::optional<FileStamp> stamp = stamp_of(path);
    if (!stamp) return std::nullopt;
    note_keyed_file(*stamp);
    const Digest key = hash_of(std::string("file"), *stamp);
    if (const auto stored = known.find(key)) return from_bytes<Digest>(*stored);
    const bool is_stamp_reliable = !is_too_fresh_to_trust(*stamp);
    const File file = File::open(path);
    Digest hash;
    for (std::uint64_t offset = 0; offset < stamp->size; offset += chunk_size) {
        check_interrupt();
        hash = hash_of(hash, hash_bytes(file.read(offset, chunk_size)));
    }
    if (is_stamp_reliable && stamp->size > chunk_size) known.store(key, to_bytes(hash));
    return hash;
}

}  // namespace oscar::inline base
