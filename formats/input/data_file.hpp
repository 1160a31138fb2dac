#pragma once

// A file or stream as readers see it. With `may_be_text` it is decompressed and decoded to UTF-8, and offsets
// count the decoded bytes. Reading a stream blocks until the requested bytes have arrived.

#include <functional>
#include <optional>
#include <string>

#include "formats/input/byte_source.hpp"

namespace oscar::formats {

class DataFile {
public:
    DataFile(const std::string& file_path, bool may_be_text);
    DataFile(std::string name, ByteSourcePtr bytes, bool may_be_text, bool streamed = false);

    /// Returns fewer than `length` bytes only at the end of the file.
    std::string read(std::uint64_t offset, std::uint64_t length) const;
    /// Like `read`, without a copy where that can be done. See base/bytes.hpp.
    Bytes map(std::uint64_t offset, std::uint64_t length) const;
    Bytes map_all() const { return map(0, size()); }
    /// Returns what is available, blocking for the first byte only. Empty at the end of the file.
    std::string read_some(std::uint64_t offset, std::uint64_t max_length) const;
    std::string read_all() const { return read(0, size()); }
    /// Whether the file has at least `offset` bytes. Blocks until that is known.
    bool has_at_least(std::uint64_t offset) const { return bytes_->await(offset) >= offset; }
    /// Blocks until a stream has ended.
    std::uint64_t size() const { return bytes_->await(ByteSource::all); }
    bool is_truncated() const { return bytes_->is_truncated(); }

    /// In lower case, with its dot, and without any `.gz` or the like.
    std::string extension() const;

    std::string path;
    /// A reader of a stream should not look further ahead than it must.
    bool is_stream = false;

private:
    std::uint64_t available_length(std::uint64_t offset, std::uint64_t length) const;

    ByteSourcePtr bytes_;
};

/// Opens file number `index`, or returns nullopt past the last. Opening a stream blocks, so it is done
/// lazily.
using FileSequence = std::function<std::optional<DataFile>(std::size_t index)>;

}  // namespace oscar::formats
