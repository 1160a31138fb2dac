#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "base/hash.hpp"

namespace oscar {

class Notices;

/// Bytes kept on disk under a key, as a cache: what is missing or damaged is simply not found, and a store
/// that cannot be written gives one warning. Safe for many threads and processes.
///
/// An entry is the file `FOLDER/k0k1/KEY`: the eight bytes `OSCAR\0\0\1`, the key, the hash of the payload
/// (each two little-endian 64-bit words, the high one first), and the payload.
class KeyedStore {
public:
    /// With an empty folder, it keeps nothing.
    KeyedStore(std::string folder, Notices& notices) : folder_(std::move(folder)), notices_(notices) {}

    bool is_writable() const { return !folder_.empty() && !read_only_; }
    void stop_writing() { read_only_ = true; }
    std::optional<std::string> find(const Digest& key) const;
    void keep(const Digest& key, std::string_view payload);

private:
    std::string path_of(const Digest& key) const;

    std::string folder_;
    Notices& notices_;
    std::atomic<bool> read_only_ = false;
};

}  // namespace oscar
