#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/tables/table_data.hpp"
#include "liaisons/text/clock_stamps.hpp"
#include "liaisons/text/table_head.hpp"

namespace oscar {
namespace {

/// Names the columns as a Grace file's commands do: `@ xaxis label "Time (ps)"`, `@ s0 legend "Pressure"`.
/// False if there are none.
bool name_by_legends(TableHead& head) {
    std::vector<std::string> headings(head.columns.size());
    std::string y_label;
    bool is_xvg = false;
    for (const std::string& line : head.preamble) {
        std::string_view rest = trimmed(line);
        if (!rest.starts_with('@')) continue;
        is_xvg = true;
        rest.remove_prefix(1);
        const std::string subject = lower_case(take_word(rest));
        const std::string property = lower_case(take_word(rest));
        const std::size_t open = rest.find('"');
        if (open == std::string_view::npos || (property != "label" && property != "legend")) continue;
        const std::string text(trimmed(rest.substr(open + 1, rest.rfind('"') - open - 1)));
        const double set = subject.starts_with('s') ? parse_number(subject.substr(1)).value_or(-1) : -1;
        if (subject == "xaxis") headings[0] = text;
        if (subject == "yaxis") y_label = text;
        if (set >= 0 && set + 1 < static_cast<double>(headings.size()))
            headings[static_cast<std::size_t>(set) + 1] = text;
    }
    if (!is_xvg) return false;
    // Sets of different units have them all listed, in an order that cannot be matched to theirs unless each
    // has its own.
    const Cells y_labels = split_cells(y_label, ',');
    for (std::size_t c = 0; c < headings.size(); ++c) {
        auto [name, unit] = name_and_unit(headings[c]);
        const bool has_own_label = y_labels.size() + 1 == headings.size();
        const auto [y_name, y_unit] = name_and_unit(
            c > 0 && (has_own_label || y_labels.size() == 1) ? y_labels[has_own_label ? c - 1 : 0] : "");
        head.columns[c].name =
            !name.empty() ? name : (headings.size() == 2 && !y_name.empty() ? y_name : std::to_string(c));
        head.columns[c].unit = unit.empty() ? y_unit : unit;
    }
    return true;
}

class TextTableReader final : public TableReader {
public:
    explicit TextTableReader(DataFile file)
        : file_(std::move(file)), head_(TableHead::read(file_)), is_xvg_(name_by_legends(head_)) {}

    bool read_on(TableData& table) override {
        if (places_.empty()) add_columns(table);
        if (!rows_.next()) {
            if (rows_.cut)
                table.warnings.push_back(
                    Error("the last row is cut short, so it is left out").at(*rows_.cut));
            if (rows_.footer)
                table.warnings.push_back(
                    Error("this line and any after it are no rows of the table, so they are left out")
                        .at(*rows_.footer));
            return false;
        }
        for (std::size_t c = 0; c < places_.size(); ++c)
            add_cell(table.columns[places_[c]], c, table.time_column == places_[c]);
        table.end_row();
        return true;
    }

private:
    void add_columns(TableData& table) {
        table.format = is_xvg_ ? "GROMACS xvg" : "text table";
        std::vector<std::string> names;
        names.reserve(head_.columns.size());
        for (const TableHead::Column& column : head_.columns)
            names.push_back(column.name.empty() ? std::to_string(names.size()) : column.name);
        places_ = table.columns_for(names);
        for (std::size_t c = 0; c < places_.size(); ++c) {
            table.columns[places_[c]].unit = head_.columns[c].unit;
            table.columns[places_[c]].is_date = head_.columns[c].content == TableHead::Content::dates;
        }
        if (const auto time = is_xvg_ ? 0 : head_.time_column(); time && !table.time_column)
            table.time_column = places_[*time];
        for (const TableHead::Column& column : head_.columns) {
            if (table.time_column || tells_time(column.name) == 0) continue;
            table.warnings.push_back(
                Error("the column \"" + column.name + "\" is text, so it is not the table's time")
                    .at(Location{.file = file_.path, .line = head_.first_line})
                    .hint("write bare numbers, or dates as in 2026-03-01"));
        }
    }

    /// Loggers write the date and the time of day apart, or the time of day alone.
    long double moment_of(long double stated, std::size_t index) {
        constexpr long double day = 86400;
        for (std::size_t c = 0; c < head_.columns.size(); ++c) {
            const auto other = c != index && head_.columns[c].content == TableHead::Content::dates
                                   ? seconds_in_date(rows_.cells()[c])
                                   : std::nullopt;
            if (other && (*other < day) != (stated < day) && std::fmod(std::max(*other, stated), day) == 0)
                return stated + *other;
        }
        if (stated < day && stated < std::exchange(last_time_of_day_, stated) - day / 2) ++days_passed_;
        return stated + day * days_passed_;
    }

    void add_cell(TableColumn& column, std::size_t index, bool is_time) {
        const std::string_view cell = rows_.cells()[index];
        if (head_.columns[index].content == TableHead::Content::text)
            return column.add_word(as_utf8(text_of_cell(cell)));
        const double number = rows_.number(index);
        if (is_time && !std::isfinite(number))
            throw not_a_number(is_missing(cell) ? "" : cell)
                .at(rows_.line().locate(cell))
                .hint("every row needs its time");
        if (column.is_date && !std::isnan(number)) {
            const long double stated = seconds_in_date(cell).value_or(number);
            return column.add_stamp(is_time ? moment_of(stated, index) : stated);
        }
        is_clock_stamp(number, "") ? column.add_stamp(stamp_in(cell, number)) : column.add(number);
    }

    DataFile file_;
    TableHead head_;
    bool is_xvg_;
    TableRows rows_{file_, head_};
    std::vector<std::size_t> places_;
    long double last_time_of_day_ = 0;
    int days_passed_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> text_table_reader(const DataFile& file) {
    return std::make_unique<TextTableReader>(file);
}

}  // namespace oscar
