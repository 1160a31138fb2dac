#include "liaisons/text/table_head.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/text/clock_stamps.hpp"

namespace oscar {
namespace {

using Content = TableHead::Content;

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
    return is_number(cell) || seconds_in_date(cell);
}

std::size_t count_cells(const Cells& cells, bool (*test)(std::string_view)) {
    return std::count_if(cells.begin(), cells.end(), test);
}

/// Without empty ones at the end.
Cells filled(Cells cells) {
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

/// The rows that the layout is judged by. Of a stream, as few as will do.
std::vector<Row> first_rows(const DataFile& file) {
    constexpr std::size_t enough = 200;
    constexpr std::size_t longest_preamble = 5000;
    std::vector<Row> rows;
    std::size_t with_values = 0;
    LineStream stream(file);
    while (with_values < enough && rows.size() < longest_preamble && stream.next()) {
        const std::string_view text = stream.line().text;
        if (trimmed(text).empty()) continue;
        if (text.find('\0') != std::string_view::npos)
            throw Error("this is not a text file").in_file(file.path);
        rows.push_back({std::string(text), stream.begin(), stream.line().number, is_comment(text, ';')});
        // A quoted heading may go over several lines.
        const auto is_open = [&](char separator) {
            return ends_in_open_quote(split_cells(rows.back().text, separator));
        };
        while (!rows.back().is_comment && with_values == 0 &&
               std::ranges::any_of(std::string_view(",;\t| "), is_open) &&
               std::ranges::count(rows.back().text, '"') % 2 == 1 &&
               stream.line().number < rows.back().number + 3 && stream.next())
            rows.back().text.append(" ").append(stream.line().text);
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

bool looks_like_unit(std::string_view cell) {
    constexpr std::array<std::string_view, 46> units{
        "s",  "ms", "us", "ns", "ps", "fs",  "sec", "min", "h",   "m",   "mm", "cm",  "um",  "nm",  "km", "a",
        "k",  "c",  "n",  "kn", "pa", "kpa", "mpa", "gpa", "bar", "atm", "j",  "kj",  "ev",  "w",   "kw", "v",
        "mv", "ma", "hz", "kg", "g",  "rad", "deg", "rpm", "1",   "in",  "ft", "lbf", "psi", "degc"};
    return cell.empty() || cell == "-" || cell.starts_with('[') || cell.starts_with('(') ||
           cell.find_first_of("/%^") != std::string_view::npos ||
           static_cast<unsigned char>(cell[0]) >= 0x80 ||
           std::find(units.begin(), units.end(), lower_case(cell)) != units.end();
}

class HeadReader {
public:
    explicit HeadReader(const DataFile& file) : file_(file), rows_(first_rows(file)) {}

    TableHead read() {
        choose_shape();
        judge_columns();
        std::size_t first = 0;
        while (first < rows_.size() && !is_data(rows_[first])) ++first;
        if (first == rows_.size()) first = sample_.front();
        first = read_header(first);
        for (std::size_t i = 0; i < first; ++i) head_.preamble.push_back(rows_[i].text);
        head_.first_offset = rows_[first].offset;
        head_.first_line = rows_[first].number;
        choose_decimal_sign(first);
        head_.points_part_thousands = head_.separator == ';' && has_thousands_points(first);
        return std::move(head_);
    }

private:
    Cells cells_of(const Row& row) const { return split_cells(row.text, head_.separator); }

    /// That of most rows with values; of two that are as common, the later.
    void choose_shape() {
        std::map<char, std::size_t> separators;
        for (const Row& row : rows_) {
            const char separator = separator_of(row.text);
            const Cells cells = split_cells(row.text, separator);
            if (row.is_comment || count_cells(cells, is_value) == 0) continue;
            if (++separators[separator] >= separators[head_.separator]) head_.separator = separator;
        }
        if (separators.empty()) throw Error("this file holds no rows of numbers").in_file(file_.path);
        // Tabs that pad a column are no empty cells.
        if (head_.separator == '\t' && is_parted_by_blanks()) head_.separator = ' ';
        std::map<std::size_t, std::vector<std::size_t>> by_width;
        std::size_t width = 0;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            const Cells cells = cells_of(rows_[i]);
            if (rows_[i].is_comment || count_cells(cells, is_value) == 0) continue;
            by_width[cells.size()].push_back(i);
            // A last row that is cut short has no say.
            const bool may_be_cut =
                i + 1 == rows_.size() && cells.size() < width && by_width[cells.size()].size() == 1;
            if (!may_be_cut && by_width[cells.size()].size() >= by_width[width].size()) width = cells.size();
        }
        sample_ = by_width[width];
        if (sample_.empty()) throw Error("this file holds no rows of numbers").in_file(file_.path);
        head_.columns.resize(width);
    }

    bool is_parted_by_blanks() const {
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

    void judge_columns() {
        std::vector<std::array<std::size_t, 3>> votes(head_.columns.size());
        for (const std::size_t i : sample_) {
            const Cells cells = cells_of(rows_[i]);
            for (std::size_t c = 0; c < cells.size(); ++c) {
                if (is_missing(cells[c])) continue;
                const bool is_numeric = is_number(cells[c]) || truth_in(cells[c]) ||
                                        cells[c].find("**") != std::string_view::npos;
                ++votes[c][is_numeric ? 0 : (seconds_in_date(cells[c]) ? 1 : 2)];
            }
        }
        for (std::size_t c = 0; c < votes.size(); ++c)
            head_.columns[c].content =
                static_cast<Content>(std::max_element(votes[c].begin(), votes[c].end()) - votes[c].begin());
        // A separator at the end of each row makes no column, unless it has a name.
        while (votes.size() > 1 && votes.back() == std::array<std::size_t, 3>{}) votes.pop_back();
        filled_width_ = votes.size();
    }

    bool is_data(const Row& row) const {
        const Cells cells = cells_of(row);
        if (row.is_comment || cells.size() != head_.columns.size()) return false;
        std::size_t values = 0;
        for (std::size_t c = 0; c < cells.size(); ++c) {
            if (head_.columns[c].content == Content::text || is_missing(cells[c])) continue;
            if (!is_value(cells[c]) && !truth_in(cells[c])) return false;
            ++values;
        }
        return values > 0;
    }

    /// The row's cells, if they are one for each column.
    std::optional<std::vector<std::string>> headings_in(const Row& row) const {
        std::string_view text = without_comment_mark(row);
        if (row.is_comment) {
            if (trimmed(row.text).starts_with('@')) return std::nullopt;
            if (text.starts_with("FIELDS ")) text.remove_prefix(7);  // PLUMED's
        }
        std::string wide(trimmed(text));  // where names hold spaces and two or more part them
        for (std::size_t at = wide.find("  "); at != std::string::npos; at = wide.find("  ", at))
            wide.replace(at, wide.find_first_not_of(' ', at) - at, 1, '\t');
        const char own = separator_of(text);
        for (const auto& [line, separator] :
             {std::pair(text, head_.separator), {trimmed(text), own}, {wide, '\t'}}) {
            std::vector<std::string> headings;
            const Cells cells = filled(split_cells(line, separator));
            for (const std::string_view cell : cells) {
                const bool is_unit = cell.starts_with('[') || cell.starts_with('(');
                if (separator == ' ' && is_unit && !headings.empty() && cells.size() > head_.columns.size()) {
                    headings.back().append(" ").append(cell);
                } else {
                    headings.emplace_back(cell);
                }
            }
            if (headings.size() >= filled_width_ && headings.size() <= head_.columns.size()) return headings;
        }
        return std::nullopt;
    }

    bool holds_values(const Row& row) const {
        return !row.is_comment && count_cells(cells_of(row), is_value) > 0;
    }

    bool is_units_row(const Row& row) const {
        const Cells cells = split_cells(without_comment_mark(row), head_.separator);
        const bool has_other_number = std::any_of(
            cells.begin(), cells.end(), [](std::string_view cell) { return is_value(cell) && cell != "1"; });
        return !has_other_number && cells.size() <= head_.columns.size() && !is_data(row) &&
               2 * count_cells(cells, looks_like_unit) >= cells.size() &&
               (row.is_comment ? cells.size() >= filled_width_ : true);
    }

    bool is_header(const Row& row) const {
        const auto headings = headings_in(row);
        if (!headings) return false;
        const Cells cells(headings->begin(), headings->end());
        const auto is_ruling = [](std::string_view cell) {
            return cell.find_first_not_of("-=_: ") == std::string_view::npos;
        };
        return count_cells(cells, is_value) == 0 && 2 * count_cells(cells, is_ruling) <= cells.size();
    }

    /// Gives the first row, which may lie above `first` if it is damaged.
    std::size_t read_header(std::size_t first) {
        std::optional<std::size_t> header;
        for (std::size_t i = first; i-- > 0 && !header;) {
            if (is_header(rows_[i])) header = i;
        }
        // A comment of the right number of words is seldom a header, unless it comes last or nearly so.
        for (std::size_t i = header.value_or(0); header && rows_[*header].is_comment && i-- > 0;) {
            if (!rows_[i].is_comment && is_header(rows_[i])) header = i;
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
        head_.columns.resize(header ? headings_in(rows_[*header]).value().size() : filled_width_);
        if (!header) return first;
        name_columns(*header, *header + 1 < first && is_units_row(rows_[*header + 1]));
        for (std::size_t i = *header + 1; i < first; ++i) {
            if (holds_values(rows_[i]) && !is_units_row(rows_[i])) return i;
        }
        return first;
    }

    void name_columns(std::size_t header, bool has_units) {
        const std::size_t width = head_.columns.size();
        const std::vector<std::string> headings = headings_in(rows_[header]).value();
        const std::string_view below = has_units ? without_comment_mark(rows_[header + 1]) : "";
        const Cells units = split_cells(below, head_.separator);
        for (std::size_t c = 0; c < width; ++c) {
            TableHead::Column& column = head_.columns[c];
            std::tie(column.name, column.unit) = name_and_unit(as_utf8(headings[c]));
            if (column.name.empty()) column.name = std::to_string(c);
            if (c >= units.size() || is_missing(units[c]) ||
                (head_.separator == ' ' && units.size() != width))
                continue;
            const auto [bare, bracketed] = name_and_unit(units[c]);
            column.unit = bare.empty() ? bracketed : std::string(units[c]);
            column.unit = as_utf8(column.unit);
        }
    }

    void choose_decimal_sign(std::size_t first) {
        const Row* doubtful = nullptr;
        for (std::size_t i = first; i < rows_.size(); ++i) {
            for (const std::string_view cell : rows_[i].is_comment ? Cells() : cells_of(rows_[i])) {
                const char sign = decimal_sign_of(cell);
                // Among semicolons, `1.234` may be a thousand.
                if (sign == '.' && cell.find(',') == std::string_view::npos && head_.separator != ',')
                    continue;
                if (sign != '\0') return void(head_.decimal_sign = sign);
                if (cell.find(',') != std::string_view::npos && is_number(cell)) doubtful = &rows_[i];
            }
        }
        if (head_.separator != ',') head_.decimal_sign = ',';
        if (doubtful == nullptr || head_.separator != ',') return;
        throw Error("a comma in this row's numbers could part thousands or decimals")
            .at(Location{.file = file_.path, .line = doubtful->number, .excerpt = doubtful->text})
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
    TableHead head_;
};

}  // namespace

TableHead TableHead::read(const DataFile& file) {
    return HeadReader(file).read();
}

bool TableHead::has_names() const {
    return !columns[0].name.empty();
}

int tells_time(std::string_view name) {
    constexpr std::array<std::string_view, 9> steps{"step", "steps", "timestep", "frame", "iteration",
                                                    "iter", "nstep", "istep",    "cycle"};
    constexpr std::array<std::string_view, 9> times{"sec",   "secs",    "seconds", "date",     "datetime",
                                                    "stamp", "elapsed", "zeit",    "positiont"};
    const std::string plain = plain_name(name);
    if (std::find(steps.begin(), steps.end(), plain) != steps.end()) return 1;
    const bool is_t =
        name.starts_with('t') && (plain == "t" || name.starts_with("t_"));  // T is a temperature
    return is_t || plain.starts_with("time") || std::find(times.begin(), times.end(), plain) != times.end()
               ? 2
               : 0;
}

std::optional<std::size_t> TableHead::time_column() const {
    std::optional<std::size_t> best;
    for (std::size_t c = 0; c < columns.size(); ++c) {
        if (columns[c].content != Content::text &&
            tells_time(columns[c].name) > (best ? tells_time(columns[*best].name) : 0))
            best = c;
    }
    return best;
}

bool is_comment(std::string_view line, char separator) {
    line = trimmed(line);
    if (line.empty() || (line[0] == '#' && is_missing(line.substr(0, line.find_first_of(",;\t| ")))))
        return false;
    return std::string_view("#%!@").find(line[0]) != std::string_view::npos || line.starts_with("//") ||
           (line[0] == ';' && separator == ' ');
}

std::optional<double> truth_in(std::string_view cell) {
    const std::string word = cell.size() <= 5 ? lower_case(cell) : "";
    return word == "true" || word == "false" ? std::optional(word == "true" ? 1.0 : 0.0) : std::nullopt;
}

}  // namespace oscar
