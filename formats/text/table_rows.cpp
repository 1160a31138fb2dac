#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/table_layout.hpp"
#include "formats/text/timestamps.hpp"

namespace oscar::formats {

std::optional<std::string> joined_lines(LineStream& stream, char separator) {
    constexpr std::size_t max_length = 1 << 22;
    std::string text(stream.line().text);
    while (text.size() < max_length && stream.next()) {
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
        cells_ = split_cells(line_.text, layout_.separator);
    } while (is_skipped());
    begin_ = stream_.begin();
    if (!ends_in_open_quote(line_.text, layout_.separator)) return true;
    const Location start = line_.locate();
    std::optional<std::string> whole = joined_lines(stream_, layout_.separator);
    if (!whole && stream_.line().number == line_.number) {
        truncated_at = start;
        return false;
    }
    if (!whole) throw Error("a quote in this row is never closed").at(start);
    joined_ = std::move(*whole);
    line_.text = joined_;
    cells_ = split_cells(line_.text, layout_.separator);
    return true;
}

/// Comments and empty rows are skipped. But where the first column is text, a row may start with `#12`,
/// `#ff8800` or `@home`.
bool TableRows::is_skipped() const {
    if (layout_.columns.size() == 1 && line_.text == "\"\"") return false;  // a missing value, from pandas
    if (std::ranges::all_of(cells_, [](std::string_view cell) { return cell.empty() || cell == "\x1A"; }))
        return true;
    if (!is_comment(line_.text, layout_.separator)) return false;
    return !layout_.is_row_that_looks_like_comment(cells_);
}

bool TableLayout::is_row_that_looks_like_comment(const Cells& cells) const {
    const std::string_view first = cells[0];
    const bool is_name =
        first.size() > 1 &&
        ((first[0] == '@' && !is_blank(first[1])) ||
         (first[0] == '#' && first.find_first_not_of("0123456789ABCDEFabcdef", 1) == std::string_view::npos &&
          (first.size() == 7 || is_digit(first[1]))));
    if (!is_name || columns[0].content != Content::text || cells.size() != columns.size()) return false;
    for (std::size_t c = 1; c < cells.size(); ++c) {
        if (columns[c].content != Content::text && !is_missing(cells[c]) && !number_in(cells[c]) &&
            !parse_date_time(cells[c]) && !parse_boolean(cells[c]))
            return false;
    }
    return true;
}

bool TableRows::is_repeated_header() const {
    return std::any_of(layout_.preamble.begin(), layout_.preamble.end(),
                       [&](const std::string& above) { return trimmed(above) == trimmed(line_.text); });
}

bool TableRows::has_valid_first_cell() const {
    const std::string_view first = cells_[0];
    return layout_.columns[0].content == TableLayout::Content::text ||
           number_in_cell(first, layout_.decimal_sign) || is_missing(first) || parse_date_time(first) ||
           parse_boolean(first) || is_overflow(first);
}

/// Pads or trims the row to the table's width. Returns false if it has too many cells, or lacks a number.
bool TableRows::fit_to_width() {
    const std::size_t width = layout_.columns.size();
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > width && cells_[width].starts_with('#') && !is_missing(cells_[width]))
        cells_.resize(width);
    if (cells_.size() >= width) return cells_.size() == width;
    const bool lacks_only_text = std::all_of(
        layout_.columns.begin() + std::ssize(cells_), layout_.columns.end(),
        [](const TableLayout::Column& column) { return column.content == TableLayout::Content::text; });
    if (lacks_only_text) cells_.resize(width);
    return lacks_only_text;
}

/// A last row with no line end was either saved so, or truncated. It counts as whole unless it cannot be.
bool TableRows::seems_truncated() {
    const std::string_view last = cells_.back();
    const std::size_t decimals = last.size() - std::min(last.find_first_of(".,"), last.size());
    if (stream_.is_terminated()) {
        same_decimals_count_ =
            decimals == last_decimals_ || same_decimals_count_ == 0 ? same_decimals_count_ + 1 : 1;
        last_decimals_ = decimals;
        return false;
    }
    if (layout_.separator == blanks_and_parentheses &&
        std::ranges::count(line_.text, '(') > std::ranges::count(line_.text, ')'))
        return true;
    if (layout_.columns.back().content != TableLayout::Content::numbers || is_missing(last) ||
        parse_boolean(last))
        return false;
    if (std::string_view("+-eE").find(last.back()) != std::string_view::npos) return true;
    if (same_decimals_count_ > 2 && decimals < last_decimals_ && last_decimals_ > 2)
        suspect_row = line_.locate();
    return false;
}

bool TableRows::next() {
    std::optional<Error> stray_line_error;
    ends_a_set = false;
    while (next_record()) {
        ends_a_set = cells_.size() == 1 && cells_[0] == "&";
        if (ends_a_set) break;
        const bool is_row = has_valid_first_cell();
        if ((!is_row || layout_.columns[0].content == TableLayout::Content::text) && is_repeated_header())
            continue;
        if (!is_row) {
            // Totals and remarks may follow the table, but not stand inside it.
            if (!stray_line_error) stray_line_error = not_a_number(cells_[0]).at(line_.locate(cells_[0]));
            continue;
        }
        if (stray_line_error) throw std::move(*stray_line_error);
        if (fit_to_width()) {
            if (!seems_truncated()) return true;
            truncated_at = line_.locate();
            return false;
        }
        const bool is_short = cells_.size() < layout_.columns.size();
        Error width_error = line_.error(
            fmt::format("this row has {}, not {}", counted(cells_.size(), "cell"), layout_.columns.size()));
        if (!is_short && layout_.separator == ',')
            width_error.hints.emplace_back("a comma inside a cell needs quotes around it");
        if (!is_short || next_record()) throw std::move(width_error);
        truncated_at = width_error.location;
        return false;
    }
    if (stray_line_error) footer = stray_line_error->location;
    return false;
}

std::optional<double> TableLayout::number_in(std::string_view cell) const {
    const auto whole =
        has_thousands_dots && !cell.empty() ? number_in_cell(std::string(cell) + ",0") : std::nullopt;
    return whole ? whole : number_in_cell(cell, decimal_sign);
}

double TableRows::number(std::size_t column) const {
    const std::string_view cell = cells_[column];
    if (const auto number = layout_.number_in(cell)) return *number;
    if (is_missing(cell)) return NAN;
    if (const auto truth = parse_boolean(cell)) return *truth;
    if (const auto seconds = parse_date_time(cell);
        seconds && layout_.columns[column].content == TableLayout::Content::dates)
        return static_cast<double>(*seconds);
    throw not_a_number(cell).at(line_.locate(cell));
}

long double TableRows::stamp(std::size_t column) const {
    const double rough = number(column);
    if (layout_.columns[column].content == TableLayout::Content::dates)
        return parse_date_time(cells_[column]).value_or(rough);
    return std::abs(rough) >= 1e8 ? parse_timestamp(cells_[column], rough) : rough;
}

}  // namespace oscar::formats
