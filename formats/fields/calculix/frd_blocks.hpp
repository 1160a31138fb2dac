#pragma once

// Finds the end of a block of a .frd file without reading it, and goes through its records on all cores.

#include <functional>

#include "formats/text/lines.hpp"

namespace oscar::formats {

/// The context of a step that has results for fewer nodes than an earlier one.
inline constexpr const char* frd_fewer_nodes = "fewer";

/// What the first line of a block says.
struct FrdBlockHead {
    std::size_t id_width;  ///< The digits per id, 5 or 10.
    std::uint64_t count;   ///< Of its nodes, elements or rows. It may be wrong, and is 0 if it is not stated.

    /// Throws for binary blocks.
    static FrdBlockHead of(const Line& line);
};

struct FrdDistance {
    std::uint64_t bytes;
    std::uint64_t lines;
};

/// How far a block's end marker is from its first record, if its `count` records all seem to be as long as
/// that one. `read` gives bytes at an offset from there.
std::optional<FrdDistance> distance_to_frd_end(
    std::uint64_t count, const std::function<std::string(std::uint64_t, std::uint64_t)>& read);

/// Advances to a block's next record, and returns its key, such as "-1". The end marker's is "-3".
std::string_view next_frd_record(Lines& lines);

/// Some whole nodes, elements or rows of a block.
class FrdRecords {
public:
    FrdRecords(Lines lines, const char* end) : lines_(lines), end_(end) {}

    /// Returns false at the line after the last of them.
    bool next() {
        key_ = next_frd_record(lines_);
        return key_ != "-3" && lines_.line().text.data() < end_;
    }
    const Line& line() const { return lines_.line(); }
    std::string_view key() const { return key_; }

private:
    Lines lines_;
    const char* end_;
    std::string_view key_;
};

class FrdBlock {
public:
    /// `lines` is at the block's first record or its end marker, and is moved to the latter.
    FrdBlock(Lines& lines, std::uint64_t count);

    std::size_t chunk_count() const { return starts_.size() - 1; }
    /// Calls `read` with each chunk's number and records, on all cores.
    void for_each_chunk(const std::function<void(std::size_t, FrdRecords&)>& read) const;
    FrdRecords all_records() const;

private:
    Line first_;
    std::string_view text_;            ///< From the first record to the end of the file's text.
    std::vector<std::size_t> starts_;  ///< Of the chunks, and of the end marker.
};

/// The id in these columns of a line.
std::int64_t frd_id_at(const Line& line, std::size_t begin, std::size_t width);

}  // namespace oscar::formats
