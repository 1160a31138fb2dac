#include "formats/particles/row_scanner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "formats/particles/text_blocks.hpp"

namespace oscar::formats {
namespace {

/// How many earlier rows an unterminated last row is compared with.
constexpr std::size_t rows_compared = 7;

/// Counts the digits of the row's last number, including those of any exponent.
std::size_t digits_at_end(std::string_view row) {
    const std::string_view word = split_words(row).back();
    // Leading zeros are skipped, unless a trailing zero suggests a format with a fixed number of decimals.
    const bool is_padded = word.find('.') != std::string_view::npos && word.ends_with('0');
    const std::string_view significant =
        word.substr(is_padded ? 0 : std::min(word.find_first_of("123456789"), word.size()));
    return std::count_if(significant.begin(), significant.end(), is_digit);
}

/// The start of some text.
struct PassedLines {
    std::uint64_t bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t rows = 0;  ///< The lines that have content.
};

/// Leaves a line with no end, or with a byte order mark, to `LineStream`.
PassedLines lines_before(std::string_view text, bool (*stops)(std::string_view)) {
    PassedLines passed;
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1)) {
        std::string_view row = text.substr(passed.bytes, end - passed.bytes);
        if (row.ends_with('\r')) row.remove_suffix(1);
        const auto* first = std::find_if_not(row.begin(), row.end(), is_blank);
        const bool has_content = first != row.end() && *first != '#';
        if (has_content && (row.starts_with("\xEF\xBB\xBF") || stops(row))) break;
        passed = {end + 1, passed.lines + 1, passed.rows + (has_content ? 1 : 0)};
    }
    return passed;
}

}  // namespace

std::uint64_t RowScanner::skip_quickly(std::uint64_t max_bytes, std::uint64_t max_rows,
                                       bool (*stops)(std::string_view)) {
    constexpr std::uint64_t max_window = 16 << 20;
    if (file_.is_stream) return 0;  // the bytes may be long in coming
    PassedLines all{stream_->end(), line().number};
    for (bool goes_on = true; goes_on && max_bytes > 0;) {
        check_interrupt();
        const Bytes window = file_.map(all.bytes, std::min(max_bytes, max_window));
        max_bytes -= std::min(max_bytes, max_window);
        const std::vector<std::string_view> parts =
            split_at_line_ends(window.view.substr(0, window.view.rfind('\n') + 1));
        const auto found =
            map_blocks(parts.size(), [&](Block one) { return lines_before(parts[one.begin], stops); }, 1);
        goes_on = !parts.empty();
        for (std::size_t i = 0; i < parts.size() && goes_on; ++i) {
            const bool fits = all.rows + found[i].rows <= max_rows;
            if (fits)
                all = {all.bytes + found[i].bytes, all.lines + found[i].lines, all.rows + found[i].rows};
            goes_on = fits && found[i].bytes == parts[i].size();
        }
    }
    stream_.emplace(file_, all.bytes, all.lines + 1);
    return all.rows;
}

bool RowScanner::skip_rows(std::uint64_t count, bool has_first, bool (*starts_step)(std::string_view)) {
    constexpr std::uint64_t rows_between_skips = 1024;
    const std::uint64_t first_byte = stream_->end();
    for (std::uint64_t rows = 0, next_skip = rows_between_skips; rows < count; ++rows) {
        if (rows == next_skip && count - rows > rows_between_skips) {
            // A little short of where the step should end, by the length of its rows so far.
            const std::uint64_t left = count - rows - rows_compared;
            rows += skip_quickly((stream_->end() - first_byte) / rows * left * 15 / 16, left, starts_step);
            next_skip = rows + rows_between_skips;
        }
        if ((rows > 0 || !has_first) && !stream_->next_with_content()) return false;
        const std::string_view row = line().text;
        if (!stream_->is_terminated() && (rows + 1 < count || !looks_complete(row))) return false;
        if (starts_step(row)) {
            throw line().error(fmt::format("the step before this line announces {}, but has {}",
                                           counted(count, "atom"), rows));
        }
        if (count - rows > rows_compared) continue;
        last_digits_.push_back(digits_at_end(row));
        last_column_count_ = split_words(row).size();
        if (last_digits_.size() > rows_compared) last_digits_.pop_front();
    }
    return true;
}

/// A last row with no newline may be truncated, or just saved that way by an editor. It counts as complete if
/// it lacks no column and, after the first step, its last number has at least the recent rows' median digits.
bool RowScanner::looks_complete(std::string_view row) const {
    if (last_digits_.empty()) return true;
    std::vector<std::size_t> sorted(last_digits_.begin(), last_digits_.end());
    std::sort(sorted.begin(), sorted.end());
    return split_words(row).size() >= last_column_count_ &&
           (!has_complete_step_ || digits_at_end(row) >= sorted[sorted.size() / 2]);
}

bool RowScanner::is_console_output() {
    has_console_output_ = has_console_output_ || line().text.starts_with("LAMMPS (");
    if (!has_console_output_ || !line().text.starts_with("ERROR")) return has_console_output_;
    const std::string message = "LAMMPS has stopped with " + std::string(line().text);
    if (!has_complete_step_) throw Error(message).at(Location{.file = file_.path, .line = line().number});
    remarks.push_back({message, file_.path, line().number});
    return true;
}

std::nullopt_t RowScanner::mark_truncated(const Extent& extent) {
    truncated_at = extent.location();
    return std::nullopt;
}

}  // namespace oscar::formats
