#include "formats/fields/calculix/frd_blocks.hpp"

#include <algorithm>

#include "base/for_each_index.hpp"
#include "base/linux/mapping.hpp"
#include "base/numbers.hpp"

namespace oscar::formats {
namespace {

constexpr std::string_view frd_record_start = "\n -1";

}  // namespace

FrdBlockHead FrdBlockHead::of(const Line& line) {
    const std::string_view format = split_words(line.text).back();
    if (format == "2" || format == "3")
        throw line.error("a binary .frd is not read")
            .hint("use *NODE FILE and *EL FILE in place of *NODE OUTPUT and *ELEMENT OUTPUT");
    const double count = parse_number(fixed_field(line.text, 24, 12)).value_or(0);
    return {format == "0" ? 5U : 10U, count > 0 && count < 1e12 ? static_cast<std::uint64_t>(count) : 0};
}

std::optional<FrdDistance> distance_to_frd_end(
    std::uint64_t count, const std::function<std::string(std::uint64_t, std::uint64_t)>& read) {
    constexpr std::uint64_t min_count = 100;  // fewer are read as quickly
    constexpr std::uint64_t max_length = 1 << 12;
    if (count < min_count) return std::nullopt;
    const std::string start = read(0, max_length);
    const std::size_t length = start.find(frd_record_start) + 1;
    if (length == 0 || !start.starts_with(frd_record_start.substr(1))) return std::nullopt;
    const auto is_before = [&](std::uint64_t record, std::string_view mark) {
        return read(record * length - 1, mark.size()) == mark;
    };
    if (!is_before(count, "\n -3") || !is_before(count - 1, frd_record_start) ||
        !is_before(count / 2, frd_record_start))
        return std::nullopt;
    return FrdDistance{count * length, count * std::ranges::count(start.substr(0, length), '\n')};
}

std::string_view next_frd_record(Lines& lines) {
    if (!lines.next()) throw lines.line().error("this block has no end");
    const std::string_view text = lines.line().text;
    if (text.size() > 2 && text.starts_with(" -") && is_digit(text[2])) return text.substr(1, 2);
    const std::string_view key = fixed_field(text, 0, 3);
    if (key.size() != 2 || key[0] != '-') throw lines.line().error("this is no record of the block above");
    return key;
}

FrdBlock::FrdBlock(Lines& lines, std::uint64_t count)
    : first_(lines.line()), text_(first_.text.begin(), lines.rest().end()) {
    constexpr std::size_t chunk_size = 1 << 18;
    const auto read = [&](std::uint64_t offset, std::uint64_t length) {
        return std::string(text_.substr(std::min(offset, text_.size()), length));
    };
    const FrdDistance skipped = distance_to_frd_end(count, read).value_or(FrdDistance{0, 0});
    lines = Lines(text_.substr(skipped.bytes), *first_.path, first_.number + skipped.lines);
    while (next_frd_record(lines) != "-3") {
    }
    const std::string_view records(text_.begin(), lines.line().text.begin());
    for (std::size_t start = 0; start < records.size();) {
        starts_.push_back(start);
        start = std::min(records.find(frd_record_start, start + chunk_size), records.size() - 1) + 1;
    }
    starts_.push_back(records.size());
}

void FrdBlock::for_each_chunk(const std::function<void(std::size_t, FrdRecords&)>& read) const {
    for_each_index(chunk_count(), [&](std::size_t chunk) {
        FrdRecords records({text_.substr(starts_[chunk]), *first_.path, first_.number},
                           text_.data() + starts_[chunk + 1]);
        try {
            read(chunk, records);
        } catch (Error& error) {
            if (error.location.known())
                error.location.line += std::ranges::count(text_.substr(0, starts_[chunk]), '\n');
            throw;
        }
        release_mapped(text_.substr(starts_[chunk], starts_[chunk + 1] - starts_[chunk]));
    });
}

FrdRecords FrdBlock::all_records() const {
    return {{text_, *first_.path, first_.number}, text_.data() + starts_.back()};
}

std::int64_t frd_id_at(const Line& line, std::size_t begin, std::size_t width) {
    const std::string_view columns = line.text.substr(std::min(begin, line.text.size()), width);
    const auto* at = std::ranges::find_if(columns, [](char letter) { return letter != ' '; });
    const bool has_word = at != columns.end();
    std::int64_t id = 0;
    for (; at != columns.end() && is_digit(*at); ++at) id = 10 * id + (*at - '0');
    if (has_word && at == columns.end()) return id;
    return static_cast<std::int64_t>(std::clamp(line.number_in(trimmed(columns)), -1e15, 1e15));
}

}  // namespace oscar::formats
