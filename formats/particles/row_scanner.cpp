#include "formats/particles/row_scanner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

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

}  // namespace

bool RowScanner::skip_rows(std::uint64_t count, bool has_first, bool (*starts_step)(std::string_view)) {
    for (std::uint64_t rows = 0; rows < count; ++rows) {
        if ((rows > 0 || !has_first) && !stream_.next_with_content()) return false;
        const std::string_view row = line().text;
        if (!stream_.is_terminated() && (rows + 1 < count || !looks_complete(row))) return false;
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
