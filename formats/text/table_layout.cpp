#include "formats/text/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/foam_headings.hpp"
#include "formats/text/timestamps.hpp"

namespace oscar::formats {
namespace {

using Content = TableLayout::Content;

struct Row {
    std::string text;
    std::uint64_t offset;
    std::uint64_t number;
    bool is_comment;
};

bool is_number(std::string_view cell) {
    return number_in_cell(cell, ',') || number_in_cell(cell, '.');
}

bool is_value(std::string_view cell) {
    return is_number(cell) || parse_date_time(cell);
}

std::size_t count_cells(const Cells& cells, bool (*test)(std::string_view)) {
    return std::count_if(cells.begin(), cells.end(), test);
}

Cells without_trailing_empty(Cells cells) {
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

/// The rows from which the layout is inferred. A stream is read no further than necessary.
std::vector<Row> first_rows(const DataFile& file) {
    constexpr std::size_t max_sample_rows = 200;
    constexpr std::size_t max_preamble_lines = 5000;
    std::vector<Row> rows;
    std::size_t with_values = 0;
    std::optional<LineStream> stream(file);
    while (with_values < max_sample_rows && rows.size() < max_preamble_lines && stream->next()) {
        const std::string_view text = stream->line().text;
        if (trimmed(text).empty()) continue;
        if (text.find('\0') != std::string_view::npos)
            throw Error("this is not a text file").in_file(file.path);
        Row& row = rows.emplace_back(
            Row{std::string(text), stream->begin(), stream->line().number, is_comment(text, ';')});
        if (const char separator = separator_of(text);
            !row.is_comment && ends_in_open_quote(text, separator)) {
            const std::uint64_t end = stream->end();
            const std::optional<std::string> whole = joined_lines(*stream, separator);
            // A title may have a stray quote.
            if (whole) {
                row.text = *whole;
            } else {
                stream.emplace(file, end, row.number + 1);
            }
        }
        const Cells cells = split_cells(rows.back().text);
        const std::size_t values = rows.back().is_comment ? 0 : count_cells(cells, is_value);
        with_values += values > 0 ? 1 : 0;
        if (file.is_stream && values > 0 && (values == cells.size() || with_values > 3)) break;
    }
    return rows;
}

std::string_view without_comment_mark(const Row& row) {
    const std::string_view text = row.text;
    return row.is_comment ? text.substr(std::min(text.find_first_not_of("#%/! "), text.size())) : text;
}

/// Two or more spaces become a tab, for headers whose names hold spaces.
std::string with_tabs_for_gaps(std::string_view text) {
    std::string tabbed;
    for (std::size_t at = text.find("  "); at != std::string_view::npos; at = text.find("  ")) {
        tabbed.append(text.substr(0, at)).append("\t");
        text.remove_prefix(std::min(text.find_first_not_of(' ', at), text.size()));
    }
    return tabbed.append(text);
}

/// What stands in parentheses is no unit if it alone tells columns apart, as in `Cl(front)` and `Cl(rear)`.
void keep_distinguishing_parentheses(std::vector<TableLayout::Column>& columns,
                                     const std::vector<std::string>& headings) {
    std::map<std::string, int> uses;
    for (const TableLayout::Column& column : columns) ++uses[column.name];
    for (std::size_t c = 0; c < columns.size(); ++c) {
        TableLayout::Column& column = columns[c];
        if (uses[column.name] > 1 && !looks_like_unit(column.unit) &&
            headings[c] == fmt::format("{}({})", column.name, column.unit))
            column = {headings[c], "", column.content};
    }
}

class LayoutDetector {
public:
    explicit LayoutDetector(const DataFile& file) : file_(file), rows_(first_rows(file)) {}

    TableLayout read() {
        choose_separator_and_width();
        classify_columns();
        std::size_t first = 0;
        while (first < rows_.size() && !is_data(rows_[first])) ++first;
        if (first == rows_.size()) first = sample_.front();
        first = read_header(first);
        for (std::size_t i = 0; i < first; ++i) layout_.preamble.push_back(rows_[i].text);
        if (layout_.separator == blanks_and_parentheses ||
            (!layout_.has_names() && lists_probes(layout_.preamble)))
            name_foam_columns(rows_[first]);
        if (!layout_.has_names() && first == 0 && rows_.size() > 1 && counts_columns(cells_of(rows_[0]))) {
            layout_.warnings.push_back(
                Diagnostic("this line counts the columns, as pandas' header does, so it is taken for no row")
                    .at(Location{.file = file_.path, .line = rows_[0].number, .excerpt = rows_[0].text}));
            layout_.preamble.push_back(rows_[first++].text);
        }
        if (!layout_.has_names()) warn_of_lines_above(first);
        layout_.first_offset = rows_[first].offset;
        layout_.first_line = rows_[first].number;
        choose_decimal_sign(first);
        layout_.has_thousands_dots = layout_.separator == ';' && has_thousands_points(first);
        return std::move(layout_);
    }

private:
    Cells cells_of(const Row& row) const { return split_cells(row.text, layout_.separator); }

    /// Picks the separator and width that most rows with values have. The later wins a tie.
    void choose_separator_and_width() {
        std::map<char, std::size_t> separators;
        for (const Row& row : rows_) {
            const char separator = separator_of(row.text);
            const Cells cells = split_cells(row.text, separator);
            if (row.is_comment || count_cells(cells, is_value) == 0) continue;
            if (++separators[separator] >= separators[layout_.separator]) layout_.separator = separator;
        }
        if (separators.empty()) throw Error("this file holds no rows of numbers").in_file(file_.path);
        // Tabs that pad a column are no empty cells.
        if (layout_.separator == '\t' && is_blank_separated()) layout_.separator = ' ';
        std::map<std::size_t, std::vector<std::size_t>> by_width;
        std::size_t width = 0;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            const Cells cells = cells_of(rows_[i]);
            if (rows_[i].is_comment || count_cells(cells, is_value) == 0) continue;
            by_width[cells.size()].push_back(i);
            // A truncated last row does not vote.
            const bool may_be_truncated =
                i + 1 == rows_.size() && cells.size() < width && by_width[cells.size()].size() == 1;
            if (!may_be_truncated && by_width[cells.size()].size() >= by_width[width].size())
                width = cells.size();
        }
        // Most rows may lack a last cell of text, which the header names.
        for (std::size_t i = 0; i < rows_.size() && !holds_values(rows_[i]) && layout_.separator != ' ';
             ++i) {
            const std::size_t named = without_trailing_empty(cells_of(rows_[i])).size();
            if (!rows_[i].is_comment && named > width && !by_width[named].empty()) width = named;
        }
        sample_ = by_width[width];
        if (sample_.empty()) throw Error("this file holds no rows of numbers").in_file(file_.path);
        layout_.columns.resize(width);
    }

    bool is_blank_separated() const {
        std::map<std::size_t, std::size_t> by_tabs;
        std::map<std::size_t, std::size_t> by_blanks;
        for (const Row& row : rows_) {
            if (row.is_comment ||
                count_cells(split_cells(row.text, ' '), is_number) != split_cells(row.text, ' ').size())
                continue;
            ++by_tabs[split_cells(row.text, '\t').size()];
            ++by_blanks[split_cells(row.text, ' ').size()];
        }
        return by_blanks.size() == 1 && (by_tabs.size() > 1 || rows_.back().text.starts_with('\t'));
    }

    void classify_columns() {
        std::vector<std::array<std::size_t, 3>> votes(layout_.columns.size());
        for (const std::size_t i : sample_) {
            const Cells cells = cells_of(rows_[i]);
            for (std::size_t c = 0; c < cells.size(); ++c) {
                if (is_missing(cells[c])) continue;
                const bool is_numeric =
                    is_number(cells[c]) || parse_boolean(cells[c]) || is_overflow(cells[c]);
                ++votes[c][is_numeric ? 0 : (parse_date_time(cells[c]) ? 1 : 2)];
            }
        }
        for (std::size_t c = 0; c < votes.size(); ++c)
            layout_.columns[c].content =
                static_cast<Content>(std::max_element(votes[c].begin(), votes[c].end()) - votes[c].begin());
        // A separator at the end of each row makes no column, unless it has a name.
        while (votes.size() > 1 && votes.back() == std::array<std::size_t, 3>{}) votes.pop_back();
        filled_width_ = votes.size();
    }

    /// Whether the cells are `0,1,2`, above rows that all have decimals: pandas' header for unnamed columns.
    bool counts_columns(const Cells& cells) const {
        for (std::size_t c = 0; c < cells.size(); ++c) {
            if (cells[c] != std::to_string(c)) return false;
        }
        const auto is_fraction = [](std::string_view cell) {
            return cell.find('.') != std::string_view::npos;
        };
        return cells.size() > 2 && layout_.separator == ',' &&
               std::all_of(rows_.begin() + 1, rows_.end(),
                           [&](const Row& row) { return std::ranges::all_of(cells_of(row), is_fraction); });
    }

    /// Whether it is the header that pandas gives columns with no names: `,0,1,2`.
    bool numbers_columns(const Row& row) const {
        if (&row != rows_.data() || rows_.size() < 2 || cells_of(rows_[1]).empty() ||
            cells_of(rows_[1])[0].empty())
            return false;
        const Cells cells = cells_of(row);
        for (std::size_t c = 1; c < cells.size(); ++c) {
            if (cells[c] != std::to_string(c - 1)) return false;
        }
        return cells.size() > 1 && cells[0].empty();
    }

    bool is_data(const Row& row) const {
        const Cells cells = cells_of(row);
        if (cells.size() != layout_.columns.size() ||
            (row.is_comment && !layout_.is_row_that_looks_like_comment(cells)) || numbers_columns(row))
            return false;
        std::size_t values = 0;
        for (std::size_t c = 0; c < cells.size(); ++c) {
            values += is_failed_formula(cells[c]) ? 1 : 0;
            if (layout_.columns[c].content == Content::text || is_missing(cells[c])) continue;
            if (!is_value(cells[c]) && !parse_boolean(cells[c])) return false;
            ++values;
        }
        return values > 0;
    }

    /// R quotes its headings and the names of its rows, and gives those no heading.
    bool is_above_named_rows(const Row& row) const {
        return &row == rows_.data() && sample_.front() == 1 &&
               ((row.text.starts_with('"') && rows_[1].text.starts_with('"')) || is_above_index(row));
    }

    /// Among blanks, the empty heading of pandas' index shows only as an indent.
    bool is_above_index(const Row& row) const {
        for (std::size_t i = 0; i < std::min<std::size_t>(sample_.size(), 3); ++i) {
            if (cells_of(rows_[sample_[i]])[0] != std::to_string(i)) return false;
        }
        return layout_.separator == ' ' && row.text.starts_with(' ');
    }

    /// The row's cells, if they are one for each column.
    std::optional<std::vector<std::string>> headings_in(const Row& row) const {
        std::string_view text = without_comment_mark(row);
        if (row.is_comment) {
            if (trimmed(row.text).starts_with('@')) return std::nullopt;
            if (text.starts_with("FIELDS ")) text.remove_prefix(7);  // PLUMED's
            for (const std::string_view label : {"columns:", "fields:", "format:"}) {
                if (lower_case(text.substr(0, label.size())) == label) text.remove_prefix(label.size());
            }
        }
        const std::string wide = with_tabs_for_gaps(trimmed(text));
        const char own = separator_of(text);
        for (const auto& [line, separator] :
             {std::pair(text, layout_.separator), {trimmed(text), own}, {wide, '\t'}}) {
            std::vector<std::string> headings;
            const Cells cells = without_trailing_empty(split_cells(line, separator));
            for (const std::string_view cell : cells) {
                const bool is_unit = cell.starts_with('[') || cell.starts_with('(');
                if (separator == ' ' && is_unit && !headings.empty() &&
                    cells.size() > layout_.columns.size()) {
                    headings.back().append(" ").append(cell);
                } else {
                    headings.emplace_back(cell);
                }
            }
            if (headings.size() + 1 == filled_width_ && is_above_named_rows(row))
                headings.insert(headings.begin(), "");
            if (headings.size() >= filled_width_ && headings.size() <= layout_.columns.size())
                return headings;
        }
        return std::nullopt;
    }

    bool holds_values(const Row& row) const {
        return !row.is_comment && count_cells(cells_of(row), is_value) > 0;
    }

    bool is_units_row(const Row& row) const {
        const Cells cells = split_cells(without_comment_mark(row), layout_.separator);
        const bool has_other_number = std::any_of(
            cells.begin(), cells.end(), [](std::string_view cell) { return is_value(cell) && cell != "1"; });
        return !has_other_number && cells.size() <= layout_.columns.size() && !is_data(row) &&
               2 * count_cells(cells, looks_like_unit) >= cells.size() &&
               (row.is_comment ? cells.size() >= filled_width_ : true);
    }

    bool is_header(const Row& row) const {
        const auto headings = headings_in(row);
        if (!headings) return false;
        const Cells cells(headings->begin(), headings->end());
        const auto is_rule_line = [](std::string_view cell) {
            return cell.find_first_not_of("-=_: ") == std::string_view::npos;
        };
        return count_cells(cells, is_value) == 0 && 2 * count_cells(cells, is_rule_line) <= cells.size();
    }

    /// Whether a header starts with a name that prose seldom starts with.
    bool starts_with_time(const Row& header) const {
        const std::string first = name_and_unit(headings_in(header).value().at(0)).first;
        return first == "t" || first == "time" || first == "timestamp";
    }

    /// Names the columns. Returns the index of the first data row, which may precede `first` if it is
    /// damaged.
    std::size_t read_header(std::size_t first) {
        std::optional<std::size_t> header;
        for (std::size_t i = first; i-- > 0 && !header;) {
            if (is_header(rows_[i])) header = i;
        }
        // A comment of the right number of words is seldom a header, unless it comes last or nearly so.
        for (std::size_t i = header.value_or(0); header && rows_[*header].is_comment && i-- > 0;) {
            if (is_header(rows_[i]) &&
                (!rows_[i].is_comment || (starts_with_time(rows_[i]) && !starts_with_time(rows_[*header]))))
                header = i;
        }
        if (header && *header > 0 && is_units_row(rows_[*header]) && is_header(rows_[*header - 1]) &&
            rows_[*header].is_comment == rows_[*header - 1].is_comment)
            --*header;
        if (!header && first > 0 && !rows_[first - 1].is_comment && headings_in(rows_[first - 1])) {
            const Row& above = rows_[first - 1];
            const bool is_named = !is_value(cells_of(above)[0]) && above.text.find("**") == std::string::npos;
            if (is_named) header = first - 1;  // as in `time,0.1,0.2`
            if (!is_named && holds_values(above)) --first;
        }
        layout_.columns.resize(header ? headings_in(rows_[*header]).value().size() : filled_width_);
        if (!header) return first;
        name_columns(*header, *header + 1 < first && is_units_row(rows_[*header + 1]));
        for (std::size_t i = *header + 1; i < first; ++i) {
            if (holds_values(rows_[i]) && !is_units_row(rows_[i])) return i;
        }
        return first;
    }

    void name_columns(std::size_t header, bool has_units) {
        const std::size_t width = layout_.columns.size();
        const std::vector<std::string> headings = headings_in(rows_[header]).value();
        const std::string_view below = has_units ? without_comment_mark(rows_[header + 1]) : "";
        const Cells units = split_cells(below, layout_.separator);
        for (std::size_t c = 0; c < width; ++c) {
            TableLayout::Column& column = layout_.columns[c];
            std::tie(column.name, column.unit) = name_and_unit(as_utf8(headings[c]));
            if (column.name.empty()) column.name = std::to_string(c);
            if (c >= units.size() || is_missing(units[c]) ||
                (layout_.separator == ' ' && units.size() != width))
                continue;
            const auto [bare, bracketed] = name_and_unit(units[c]);
            column.unit = bare.empty() ? bracketed : std::string(units[c]);
            column.unit = as_utf8(column.unit);
        }
        keep_distinguishing_parentheses(layout_.columns, headings);
        if (rows_[header].text.starts_with("%time,field")) layout_.columns[0].unit = "ns";  // rostopic's
    }

    void name_foam_columns(const Row& first) {
        const std::vector<std::string> names = foam_headings(layout_.preamble, first.text);
        for (std::size_t c = 0; c < names.size() && names.size() == layout_.columns.size(); ++c)
            layout_.columns[c] = {names[c], "", layout_.columns[c].content};
    }

    /// For a table with no header: warns of a skipped line that looks like a row or a header.
    void warn_of_lines_above(std::size_t first) {
        for (std::size_t i = 0; i < first && layout_.warnings.empty(); ++i) {
            const Cells cells = rows_[i].is_comment ? Cells() : without_trailing_empty(cells_of(rows_[i]));
            const std::size_t values = count_cells(cells, is_value);
            const bool is_like_row = 2 * values > cells.size() && is_value(cells[0]);
            const bool is_like_header =
                i + 1 == first && values == 0 && cells.size() > 1 && layout_.separator != ' ';
            if (!is_like_row && !is_like_header) continue;
            layout_.warnings.push_back(
                Diagnostic(fmt::format("this line has {} and the rows below have {}, so it is left out",
                                       counted(cells.size(), is_like_row ? "cell" : "name"),
                                       layout_.columns.size()))
                    .at(Location{.file = file_.path, .line = rows_[i].number, .excerpt = rows_[i].text}));
        }
    }

    void choose_decimal_sign(std::size_t first) {
        const Row* suspect_row = nullptr;
        bool has_decimal_point = false;
        for (std::size_t i = first; i < rows_.size(); ++i) {
            for (const std::string_view cell : rows_[i].is_comment ? Cells() : cells_of(rows_[i])) {
                const char sign = decimal_sign_of(cell);
                // Among semicolons, `1.234` may be a thousand.
                if (sign == '.' && cell.find(',') == std::string_view::npos && layout_.separator != ',') {
                    has_decimal_point = has_decimal_point || !number_in_cell(std::string(cell) + ",0");
                    continue;
                }
                if (sign != '\0') return void(layout_.decimal_sign = sign);
                if (cell.find(',') != std::string_view::npos && is_number(cell)) suspect_row = &rows_[i];
            }
        }
        if (layout_.separator != ',' && !has_decimal_point) layout_.decimal_sign = ',';
        if (suspect_row == nullptr || layout_.separator != ',') return;
        throw Error("a comma in this row's numbers could part thousands or decimals")
            .at(Location{.file = file_.path, .line = suspect_row->number, .excerpt = suspect_row->text})
            .hint("save the table with decimal points, and no signs between thousands");
    }

    /// Whether some cell has a decimal comma, and every point stands where thousands would end.
    bool has_thousands_points(std::size_t first) const {
        bool has_comma = false;
        for (std::size_t i = first; i < rows_.size(); ++i) {
            for (const std::string_view cell : rows_[i].is_comment ? Cells() : cells_of(rows_[i])) {
                has_comma = has_comma || decimal_sign_of(cell) == ',';
                if (parse_number(cell) && cell.find('.') != std::string_view::npos &&
                    !number_in_cell(std::string(cell) + ",0"))
                    return false;
            }
        }
        return has_comma;
    }

    const DataFile& file_;
    std::vector<Row> rows_;
    std::vector<std::size_t> sample_;  ///< The rows that have the table's shape.
    std::size_t filled_width_ = 0;
    TableLayout layout_;
};

}  // namespace

TableLayout TableLayout::read(const DataFile& file) {
    return LayoutDetector(file).read();
}

bool TableLayout::has_names() const {
    return !columns[0].name.empty();
}

}  // namespace oscar::formats
