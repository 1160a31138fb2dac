#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/clock_stamps.hpp"
#include "formats/text/table_head.hpp"

namespace oscar {

std::optional<std::string> joined_lines(LineStream& stream, char separator) {
    constexpr std::size_t longest = 1 << 22;
    std::string text(stream.line().text);
    while (text.size() < longest && stream.next()) {
        text.append("\n").append(stream.line().text);
        // Each of these lines starts inside quotes.
        if (!ends_in_open_quote("\"" + std::string(stream.line().text), separator)) return text;
    }
    return std::nullopt;
}

bool TableRows::next_record() {
    do {
        if (!stream_.next()) return false;
        line_ = stream_.line();
        cells_ = split_cells(line_.text, head_.separator);
    } while (is_passed_over());
    begin_ = stream_.begin();
    if (!ends_in_open_quote(line_.text, head_.separator)) return true;
    const Location start = line_.locate();
    std::optional<std::string> whole = joined_lines(stream_, head_.separator);
    if (!whole && stream_.line().number == line_.number) {
        cut = start;
        return false;
    }
    if (!whole) throw Error("a quote in this row is never closed").at(start);
    joined_ = std::move(*whole);
    line_.text = joined_;
    cells_ = split_cells(line_.text, head_.separator);
    return true;
}

/// Comments and empty rows are skipped. But where the first column is text, a row may start with `#12`,
/// `#ff8800` or `@home`.
bool TableRows::is_passed_over() const {
    if (head_.columns.size() == 1 && line_.text == "\"\"") return false;  // a missing value, from pandas
    if (std::ranges::all_of(cells_, [](std::string_view cell) { return cell.empty() || cell == "\x1A"; }))
        return true;
    if (!is_comment(line_.text, head_.separator)) return false;
    return !head_.is_row_that_looks_like_comment(cells_);
}

bool TableHead::is_row_that_looks_like_comment(const Cells& cells) const {
    const std::string_view first = cells[0];
    const bool is_name =
        first.size() > 1 &&
        ((first[0] == '@' && !is_blank(first[1])) ||
         (first[0] == '#' && first.find_first_not_of("0123456789ABCDEFabcdef", 1) == std::string_view::npos &&
          (first.size() == 7 || is_digit(first[1]))));
    if (!is_name || columns[0].content != Content::text || cells.size() != columns.size()) return false;
    for (std::size_t c = 1; c < cells.size(); ++c) {
        if (columns[c].content != Content::text && !is_missing(cells[c]) && !number_in(cells[c]) &&
            !seconds_in_date(cells[c]) && !truth_in(cells[c]))
            return false;
    }
    return true;
}

bool TableRows::is_header_again() const {
    return std::any_of(head_.preamble.begin(), head_.preamble.end(),
                       [&](const std::string& above) { return trimmed(above) == trimmed(line_.text); });
}

bool TableRows::starts_well() const {
    const std::string_view first = cells_[0];
    return head_.columns[0].content == TableHead::Content::text ||
           number_in_cell(first, head_.decimal_sign) || is_missing(first) || seconds_in_date(first) ||
           truth_in(first) || is_overflow(first);
}

/// Pads or trims the row to the table's width. Returns false if it has too many cells, or lacks a number.
bool TableRows::fit_to_width() {
    const std::size_t width = head_.columns.size();
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > width && cells_[width].starts_with('#') && !is_missing(cells_[width]))
        cells_.resize(width);
    if (cells_.size() >= width) return cells_.size() == width;
    const bool lacks_only_text = std::all_of(
        head_.columns.begin() + std::ssize(cells_), head_.columns.end(),
        [](const TableHead::Column& column) { return column.content == TableHead::Content::text; });
    if (lacks_only_text) cells_.resize(width);
    return lacks_only_text;
}

/// A last row with no line end was either saved so, or truncated. It counts as whole unless it cannot be.
bool TableRows::seems_cut() {
    const std::string_view last = cells_.back();
    const std::size_t decimals = last.size() - std::min(last.find_first_of(".,"), last.size());
    if (stream_.is_terminated()) {
        rows_alike_ = decimals == last_decimals_ || rows_alike_ == 0 ? rows_alike_ + 1 : 1;
        last_decimals_ = decimals;
        return false;
    }
    if (head_.separator == blanks_and_parentheses &&
        std::ranges::count(line_.text, '(') > std::ranges::count(line_.text, ')'))
        return true;
    if (head_.columns.back().content != TableHead::Content::numbers || is_missing(last) || truth_in(last))
        return false;
    if (std::string_view("+-eE").find(last.back()) != std::string_view::npos) return true;
    if (rows_alike_ > 2 && decimals < last_decimals_ && last_decimals_ > 2) doubtful = line_.locate();
    return false;
}

bool TableRows::next() {
    std::optional<Error> stray;
    ends_a_set = false;
    while (next_record()) {
        ends_a_set = cells_.size() == 1 && cells_[0] == "&";
        if (ends_a_set) break;
        const bool is_row = starts_well();
        if ((!is_row || head_.columns[0].content == TableHead::Content::text) && is_header_again()) continue;
        if (!is_row) {
            // Totals and remarks may follow the table, but not stand inside it.
            if (!stray) stray = not_a_number(cells_[0]).at(line_.locate(cells_[0]));
            continue;
        }
        if (stray) throw std::move(*stray);
        if (fit_to_width()) {
            if (!seems_cut()) return true;
            cut = line_.locate();
            return false;
        }
        const bool is_short = cells_.size() < head_.columns.size();
        Error wrong = line_.error(
            fmt::format("this row has {}, not {}", counted(cells_.size(), "cell"), head_.columns.size()));
        if (!is_short && head_.separator == ',')
            wrong.hints.emplace_back("a comma inside a cell needs quotes around it");
        if (!is_short || next_record()) throw std::move(wrong);
        cut = wrong.location;
        return false;
    }
    if (stray) footer = stray->location;
    return false;
}

std::optional<double> TableHead::number_in(std::string_view cell) const {
    const auto whole =
        points_part_thousands && !cell.empty() ? number_in_cell(std::string(cell) + ",0") : std::nullopt;
    return whole ? whole : number_in_cell(cell, decimal_sign);
}

double TableRows::number(std::size_t column) const {
    const std::string_view cell = cells_[column];
    if (const auto number = head_.number_in(cell)) return *number;
    if (is_missing(cell)) return NAN;
    if (const auto truth = truth_in(cell)) return *truth;
    if (const auto seconds = seconds_in_date(cell);
        seconds && head_.columns[column].content == TableHead::Content::dates)
        return static_cast<double>(*seconds);
    throw not_a_number(cell).at(line_.locate(cell));
}

long double TableRows::stamp(std::size_t column) const {
    const double rough = number(column);
    if (head_.columns[column].content == TableHead::Content::dates)
        return seconds_in_date(cells_[column]).value_or(rough);
    return std::abs(rough) >= 1e8 ? stamp_in(cells_[column], rough) : rough;
}

}  // namespace oscar
