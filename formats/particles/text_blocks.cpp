#include "formats/particles/text_blocks.hpp"

#include "base/linux/mapping.hpp"

namespace oscar::formats {
namespace {

std::size_t lines_in(std::string_view text) {
    constexpr std::size_t run = 128;  // a fixed length and a narrow sum let the loop vectorise
    std::size_t count = text.empty() || text.ends_with('\n') ? 0 : 1;
    for (; text.size() >= run; text.remove_prefix(run)) {
        std::uint8_t ends = 0;
        for (std::size_t i = 0; i < run; ++i) ends += text[i] == '\n' ? 1 : 0;
        count += ends;
    }
    return count + std::ranges::count(text, '\n');
}

}  // namespace

std::vector<std::string_view> split_at_line_ends(std::string_view text) {
    constexpr std::size_t part_bytes = 1 << 18;
    constexpr std::size_t parts_per_block = 16;
    const auto start_of = [&](std::size_t part) {
        return part == 0 ? 0 : std::min(text.find('\n', part * part_bytes - 1), text.size() - 1) + 1;
    };
    std::vector<std::string_view> parts(block_count(text.size(), part_bytes));
    const auto split_block = [&](Block block) {
        for (std::size_t part = block.begin; part < block.end; ++part)
            parts[part] = text.substr(start_of(part), start_of(part + 1) - start_of(part));
        release_part(text.substr(block.begin * part_bytes, block.size() * part_bytes), text.size());
    };
    for_each_block(parts.size(), split_block, parts_per_block);
    return parts;
}

void release_part(std::string_view part, std::size_t whole_bytes) {
    constexpr std::size_t max_held_bytes = 32 << 20;
    if (whole_bytes > max_held_bytes) release_mapped(part);
}

Error changed_while_read() {
    return Error("a file changed while it was being read").hint("run the script again");
}

void TextBlock::keep_rows(std::size_t count) {
    if (count > rows.size()) throw changed_while_read();
    rows.end = rows.begin + count;
}

TextBlocks::TextBlocks(std::span<const std::string_view> parts, std::uint64_t first_line,
                       std::size_t min_row_bytes)
    : end_line_(first_line) {
    for (const std::string_view part : parts) bytes_ += part.size();
    const auto count_lines = [&](Block one) {
        const std::size_t count = lines_in(parts[one.begin]);
        release_part(parts[one.begin], bytes_);
        return count;
    };
    for (const std::size_t lines : map_blocks(parts.size(), count_lines, 1)) {
        const std::string_view text = parts[blocks_.size()];
        const std::size_t room = std::min(lines, text.size() / min_row_bytes + 1);
        blocks_.push_back({text, end_line_, {capacity_, capacity_ + room, blocks_.size()}});
        capacity_ += room;
        end_line_ += lines;
    }
}

void TextBlocks::parse(const std::function<void(TextBlock&)>& work,
                       const std::function<void(const TextBlock&)>& in_order) {
    const auto visit = [&](TextBlock& block, const auto& call) {
        call(block);
        release_part(block.text, bytes_);
    };
    const std::size_t ahead = in_order ? 1 : 0;
    for_each_index(ahead + blocks_.size(), [&](std::size_t task) {
        if (task >= ahead) return visit(blocks_[task - ahead], work);
        for (TextBlock& block : blocks_) visit(block, in_order);
    });
}

}  // namespace oscar::formats
