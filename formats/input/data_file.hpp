#pragma once

// A file or stream as readers see it. With `may_be_text` it is decompressed and decoded to UTF-8, and offsets
// count the decoded bytes. Reading a stream blocks until the requested bytes have arrived.

#include <functional>
#include <optional>
#include <string>

#include "formats/input/bytes.hpp"

namespace oscar {

class DataFile {
public:
    DataFile(const std::string& file_path, bool may_be_text);
    DataFile(std::string name, BytesPtr bytes, bool may_be_text, bool arrives_slowly = false);

    /// Returns fewer than `length` bytes only at the end of the file.
    std::string read(std::uint64_t offset, std::uint64_t length) const;
    /// Returns what is available, blocking for the first byte only. Empty at the end of the file.
    std::string read_some(std::uint64_t offset, std::uint64_t most) const;
    std::string read_all() const { return read(0, size()); }
    /// Whether the file has at least `offset` bytes. Blocks until that is known.
    bool reaches(std::uint64_t offset) const { return bytes_->await(offset) >= offset; }
    /// Blocks until a stream has ended.
    std::uint64_t size() const { return bytes_->await(Bytes::all); }
    bool is_cut_short() const { return bytes_->is_cut_short(); }

    /// In lower case, with its dot, and without any `.gz` or the like.
    std::string extension() const;

    std::string path;
    /// A reader of a stream should not look further ahead than it must.
    bool is_stream = false;

private:
    BytesPtr bytes_;
};

/// Opens file number `index`, or returns nullopt past the last. Opening a stream blocks, so it is done
/// lazily.
using FileSequence = std::function<std::optional<DataFile>(std::size_t index)>;

}  // namespace oscar
