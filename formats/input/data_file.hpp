#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/input/bytes.hpp"

namespace oscar {

/// A file as readers see it. If it may be text, it has been unpacked and decoded to UTF-8, and
/// offsets count the bytes after that. Where it is a stream, reading waits for what is asked for.
class DataFile {
public:
    DataFile(const std::string& file_path, bool may_be_text);
    DataFile(std::string name, BytesPtr bytes, bool may_be_text, bool arrives_slowly = false);

    /// Fewer bytes only at the end.
    std::string read(std::uint64_t offset, std::uint64_t length) const;
    /// Waits for one byte only. Empty at the end.
    std::string read_some(std::uint64_t offset, std::uint64_t most) const;
    std::string read_all() const { return read(0, size()); }
    /// Whether it is at least so long.
    bool reaches(std::uint64_t offset) const { return bytes_->await(offset) >= offset; }
    /// Waits for the end.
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

/// Gives each file in turn, and then nothing. Opening a stream waits for it, so that is put off until it is
/// needed.
using FileSequence = std::function<std::optional<DataFile>(std::size_t index)>;

}  // namespace oscar
