#pragma once

// Cuts the rows of a step into blocks, so that all cores can parse them into the step's arrays. Each block
// gets room there for as many rows as it has lines.

#include <functional>
#include <span>
#include <string_view>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/for_each_block.hpp"

namespace oscar::formats {

/// Parts of whole lines, each small enough to be parsed within the processor's cache.
std::vector<std::string_view> split_at_line_ends(std::string_view text);
/// Lets go of the pages of a part that has been read, if the whole is large enough for that to matter.
void release_part(std::string_view part, std::size_t whole_bytes);

/// For when two passes over mapped bytes disagree.
Error changed_while_read();

struct TextBlock {
    std::string_view text;
    std::uint64_t first_line = 0;
    /// Its items in the step's arrays: at first all its room, and after `keep_rows` those that it fills.
    Block rows{};

    void keep_rows(std::size_t count);
};

class TextBlocks {
public:
    /// `parts` follow each other. No row that is shorter than `min_row_bytes` needs room.
    TextBlocks(std::span<const std::string_view> parts, std::uint64_t first_line, std::size_t min_row_bytes);

    const std::vector<TextBlock>& all() const { return blocks_; }
    /// The room of all blocks together.
    std::size_t capacity() const { return capacity_; }
    /// The number of the line that follows.
    std::uint64_t end_line() const { return end_line_; }

    /// Calls `work` with each block, on any thread. Meanwhile one thread calls `in_order`, if given, with
    /// each block in turn; that must not look at its rows.
    void parse(const std::function<void(TextBlock&)>& work,
               const std::function<void(const TextBlock&)>& in_order = nullptr);

    /// Drops the room that was not filled from an array with `width` items for each row.
    template <class T>
    Buffer<T> without_gaps(Buffer<T> items, std::size_t width = 1) const {
        std::size_t size = 0;
        for (const TextBlock& block : blocks_) {
            const T* const own = items.data() + block.rows.begin * width;
            if (own != items.data() + size) std::copy_n(own, block.rows.size() * width, items.data() + size);
            size += block.rows.size() * width;
        }
        items.resize(size);
        return items;
    }

private:
    std::vector<TextBlock> blocks_;
    std::size_t bytes_ = 0;
    std::size_t capacity_ = 0;
    std::uint64_t end_line_;
};

}  // namespace oscar::formats
