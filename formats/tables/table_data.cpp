#include "formats/tables/table_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/row_clock.hpp"
#include "formats/text/timestamps.hpp"

namespace oscar::formats {
namespace {

/// Formats a cell without losing precision.
std::string format_cell(const TableColumn& column, std::size_t row) {
    if (column.is_text) return cell_of_text(column.words[row]);
    const double number = column.numbers[row];
    constexpr double last_date = 2.5e11;
    if (column.is_date && number > -last_date / 5 && number < last_date)
        return date_as_text(column.stamp(row));
    if (!column.first_stamp || !is_epoch_timestamp(number)) return fmt::format("{}", number);
    std::string digits = fmt::format("{:.{}f}", column.stamp(row),
                                     9 - std::llround(std::log10(timestamp_ticks_per_second(number))));
    if (digits.find('.') != std::string::npos) digits.resize(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
    return digits;
}

/// Limits the number of empty cells, since a sparse table takes memory for rows times columns.
void add_padding(TableData& table, std::uint64_t cells) {
    constexpr std::uint64_t max_padding = 50'000'000;
    table.padding += cells;
    if (table.padding > max_padding)
        throw Error(fmt::format(
            "the rows of this table have so few columns in common that over {} cells would be empty",
            max_padding));
}

/// Nothing unless every word is a date.
std::optional<TableColumn> as_slashed_dates(const TableColumn& text, bool is_day_first) {
    TableColumn dates;
    for (const std::string& word : text.words) {
        const auto seconds = parse_slashed_date(word, is_day_first);
        if (!seconds) return std::nullopt;
        dates.add_stamp(*seconds);
    }
    return dates;
}

}  // namespace

void TableColumn::add(double number) {
    numbers.push_back(number);
    if (is_text) words.push_back(std::isnan(number) ? "" : format_number(number));
    if (first_stamp) since_first.push_back(static_cast<double>(number - *first_stamp));
}

void TableColumn::add_stamp(long double stamp) {
    if (!first_stamp) {
        first_stamp = stamp;
        for (const double earlier : numbers) since_first.push_back(static_cast<double>(earlier - stamp));
    }
    add(static_cast<double>(stamp));
    since_first.back() = static_cast<double>(stamp - *first_stamp);
}

void TableColumn::add_word(std::string word) {
    for (std::size_t row = words.size(); row < numbers.size(); ++row)
        words.push_back(std::isnan(numbers[row]) ? "" : format_number(numbers[row]));
    is_text = true;
    add(NAN);
    words.back() = std::move(word);
}

long double TableColumn::stamp(std::size_t row) const {
    // Far from the first stamp, as when that is 0, the difference is no more precise than the number.
    const bool is_near = first_stamp && std::abs(since_first[row]) < std::abs(numbers[row]);
    return is_near ? *first_stamp + since_first[row] : numbers[row];
}

std::vector<std::size_t> TableData::find_or_add_columns(const std::vector<std::string>& names) {
    std::vector<std::size_t> found;
    std::map<std::string_view, int> uses;
    std::set<std::size_t> taken;
    for (const std::string& name : names) {
        const int use = ++uses[name];
        const std::string unique_name = use > 1 ? fmt::format("{}_{}", name, use) : name;
        const std::optional<std::size_t> known = index_of(unique_name);
        found.push_back(known && !taken.contains(*known) ? *known : columns.size());
        taken.insert(found.back());
        if (found.back() < columns.size()) continue;
        add_padding(*this, rows);
        indices_by_name.emplace(lower_case(unique_name), columns.size());
        columns.push_back({.name = unique_name, .numbers = std::vector<double>(rows, NAN)});
    }
    return found;
}

std::optional<std::size_t> TableData::index_of(const std::string& name) const {
    for (auto [at, end] = indices_by_name.equal_range(lower_case(name)); at != end; ++at) {
        if (columns[at->second].name == name) return at->second;
    }
    return std::nullopt;
}

std::vector<TableLayout::Column> TableData::headings() const {
    using enum TableLayout::Content;
    std::vector<TableLayout::Column> all;
    all.reserve(columns.size());
    for (const TableColumn& column : columns)
        all.push_back({column.name, column.unit, column.is_date ? dates : (column.is_text ? text : numbers)});
    return all;
}

void TableData::parse_slashed_dates() {
    for (TableColumn& column : columns) {
        if (!column.is_text) continue;
        std::optional<TableColumn> dates = as_slashed_dates(column, true);
        std::optional<TableColumn> other = as_slashed_dates(column, false);
        if (!dates) dates.swap(other);
        if (!dates || (other && other->since_first != dates->since_first)) continue;
        column.is_date = true;
        column.numbers = std::move(dates->numbers);
        column.since_first = std::move(dates->since_first);
        column.first_stamp = dates->first_stamp;
        if (!time_column && time_name_rank(column.name) > 0) time_column = named_time_column(headings());
    }
}

void TableData::end_row(std::uint64_t line) {
    ++rows;
    lines.push_back(line);
    for (TableColumn& column : columns) {
        if (column.numbers.size() == rows) continue;
        add_padding(*this, 1);
        column.add(NAN);
    }
}

std::unique_ptr<TableReader> table_reader(const DataFile& file) {
    if (!file.has_at_least(1))
        throw Error(file.is_stream ? "this stream ended before anything had come" : "this file is empty")
            .in_file(file.path);
    if (is_numpy_file(file)) return numpy_reader(file);
    return is_lammps_log(file) ? lammps_log_reader(file) : text_table_reader(file);
}

std::string table_as_text(const TableData& table, char separator) {
    std::string text;
    for (const TableColumn& column : table.columns)
        text += cell_of_text(column.unit.empty() ? column.name
                                                 : fmt::format("{} [{}]", column.name, column.unit)) +
                separator;
    text.back() = '\n';
    for (std::size_t row = 0; row < table.rows; ++row) {
        for (const TableColumn& column : table.columns) text += format_cell(column, row) + separator;
        text.back() = '\n';
    }
    return text;
}

}  // namespace oscar::formats
