#include "liaisons/tables/table_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

namespace oscar {
namespace {

std::string cell_of(std::string text, char separator) {
    // A spreadsheet would take it for a formula.
    if (text.find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
    const bool is_plain = text.find_first_of(std::string("\"\r\n\t,;|#%!/") + separator) == std::string::npos;
    if (is_plain) return text;
    std::string quoted = "\"";
    for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted + "\"";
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

std::vector<std::size_t> TableData::columns_for(const std::vector<std::string>& names) {
    std::vector<std::size_t> places;
    for (auto name = names.begin(); name != names.end(); ++name) {
        const auto earlier = std::count(names.begin(), name, *name);
        const std::string own = earlier > 0 ? fmt::format("{}_{}", *name, earlier + 1) : *name;
        const auto found = std::find_if(columns.begin(), columns.end(),
                                        [&](const TableColumn& column) { return column.name == own; });
        const auto place = static_cast<std::size_t>(found - columns.begin());
        const bool is_new =
            found == columns.end() || std::find(places.begin(), places.end(), place) != places.end();
        places.push_back(is_new ? columns.size() : place);
        if (is_new) columns.push_back({.name = own, .numbers = std::vector<double>(rows, NAN)});
    }
    return places;
}

void TableData::end_row() {
    ++rows;
    for (TableColumn& column : columns) {
        if (column.numbers.size() < rows) column.add(NAN);
    }
}

std::unique_ptr<TableReader> table_reader(const DataFile& file) {
    if (!file.reaches(1))
        throw Error(file.is_stream ? "this stream ended before anything had come" : "this file is empty")
            .in_file(file.path);
    if (is_numpy_file(file)) return numpy_reader(file);
    return is_lammps_log(file) ? lammps_log_reader(file) : text_table_reader(file);
}

std::string table_as_text(const TableData& table, char separator) {
    std::string text;
    for (const TableColumn& column : table.columns)
        text += cell_of(column.unit.empty() ? column.name : fmt::format("{} [{}]", column.name, column.unit),
                        separator) +
                separator;
    text.back() = '\n';
    for (std::size_t row = 0; row < table.rows; ++row) {
        for (const TableColumn& column : table.columns)
            text += (column.is_text ? cell_of(column.words[row], separator)
                                    : fmt::format("{}", column.numbers[row])) +
                    separator;
        text.back() = '\n';
    }
    return text;
}

}  // namespace oscar
