#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/text/clock_stamps.hpp"
#include "liaisons/text/table_head.hpp"

namespace oscar {

bool TableRows::next_record() {
    do {
        if (!stream_.next()) return false;
    } while (is_comment(stream_.line().text, head_.separator));
    line_ = stream_.line();
    begin_ = stream_.begin();
    cells_ = split_cells(line_.text, head_.separator);
    if (ends_in_open_quote(cells_)) joined_ = line_.text;
    for (int lines = 0; ends_in_open_quote(cells_); ++lines) {
        constexpr int most_lines = 100;
        const bool has_more = lines < most_lines && stream_.next();
        if (has_more) joined_.append("\n").append(stream_.line().text);
        line_.text = joined_;
        cells_ = split_cells(line_.text, head_.separator);
        if (!has_more) break;
    }
    return true;
}

bool TableRows::is_header_again() const {
    return std::any_of(head_.preamble.begin(), head_.preamble.end(),
                       [&](const std::string& above) { return trimmed(above) == trimmed(line_.text); });
}

/// A last row with no line end was either saved so by an editor, or cut. Only where all the rows above have
/// as many decimals as each other can its last cell tell.
bool TableRows::seems_cut() {
    const std::string_view last = cells_[std::min(cells_.size(), head_.columns.size()) - 1];
    const std::size_t decimals = last.size() - std::min(last.find_first_of(".,"), last.size());
    const bool is_numeric = head_.columns.back().content == TableHead::Content::numbers;
    if (!stream_.is_terminated()) {
        if (cells_.size() < head_.columns.size()) return true;
        return is_numeric &&
               ((rows_alike_ > 2 && decimals < last_decimals_ && last_decimals_ > 2) ||
                (!last.empty() && std::string_view("+-eE").find(last.back()) != std::string_view::npos &&
                 !truth_in(last) && !is_missing(last)));
    }
    rows_alike_ = decimals == last_decimals_ || rows_alike_ == 0 ? rows_alike_ + 1 : 1;
    last_decimals_ = decimals;
    return false;
}

bool TableRows::next() {
    const std::size_t width = head_.columns.size();
    std::optional<Error> stray;
    while (next_record()) {
        // Grace's next set of data starts its time again.
        if (cells_.size() == 1 && cells_[0] == "&") {
            if (stream_.next_with_content()) footer = stream_.line().locate();
            return false;
        }
        if (std::all_of(cells_.begin(), cells_.end(),
                        [](std::string_view cell) { return cell.empty() || cell == "\x1A"; }))
            continue;
        const bool starts_well = head_.columns[0].content == TableHead::Content::text ||
                                 is_missing(cells_[0]) || number_in_cell(cells_[0], head_.decimal_sign) ||
                                 seconds_in_date(cells_[0]) || truth_in(cells_[0]) ||
                                 cells_[0].find("**") != std::string_view::npos;
        if ((!starts_well || head_.columns[0].content == TableHead::Content::text) && is_header_again())
            continue;
        if (!starts_well) {
            // Totals and remarks may follow the table, but not stand inside it.
            if (!stray) stray = not_a_number(cells_[0]).at(line_.locate(cells_[0]));
            continue;
        }
        if (stray) throw std::move(*stray);
        if (seems_cut()) {
            cut = line_.locate();
            return false;
        }
        while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
        if (cells_.size() > width && cells_[width].starts_with('#')) cells_.resize(width);
        if (cells_.size() == width) return true;
        Error wrong =
            line_.error(fmt::format("this row has {}, not {}", counted(cells_.size(), "cell"), width));
        throw std::move(wrong).hint(cells_.size() > width && head_.separator == ','
                                        ? "a comma inside a cell needs quotes around it"
                                        : "");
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

}  // namespace oscar
