#include "formats/particles/row_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/numbers.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/table_layout.hpp"

namespace oscar::formats {
namespace {

std::int64_t parse_id(std::string_view word, std::optional<double> number, const Line& line) {
    std::int64_t id = 0;
    if (const auto [end, failure] = std::from_chars(word.begin(), word.end(), id);
        end == word.end() && failure == std::errc())
        return id;
    if (!number) throw not_a_number(word).at(line.locate(word));
    if (*number != std::floor(*number) || std::abs(*number) > 0x1p62)
        throw line.error("an id must be a whole number", word);
    return static_cast<std::int64_t>(*number);
}

}  // namespace

RowParser::RowParser(std::span<const ColumnUse> uses, bool is_probe, bool allows_extra_columns,
                     std::size_t max_rows)
    : is_probe_(is_probe), allows_extra_columns_(allows_extra_columns) {
    positions.reserve(max_rows);
    columns.reserve(uses.size());
    for (const ColumnUse& use : uses) {
        columns.push_back({use});
        if (use.is_id) ids.reserve(max_rows);
        if (use.is_kept && use.is_numeric) columns.back().numbers.reserve(max_rows);
    }
}

Error RowParser::wrong_width(const Line& line) const {
    const std::vector<std::string_view> words = split_words(line.text);
    return line.error(fmt::format("this row has {}, not {}", counted(words.size(), "column"), columns.size()),
                      words.size() > columns.size() ? words[columns.size()] : "");
}

void RowParser::add_cell(std::size_t index, std::string_view word, std::optional<double> number,
                         const Line& line) {
    Column& column = columns[index];
    if (column.axis >= 0) {
        if (!number || !std::isfinite(*number)) throw not_a_number(word).at(line.locate(word));
        positions.back()[column.axis] = *number;
    }
    if (column.is_id) ids.push_back(parse_id(word, number, line));
    if (!column.is_kept) return;
    if (!number && word.starts_with("**")) throw not_a_number(word).at(line.locate(word));
    if (!number && is_probe_ && !is_missing(word)) column.is_numeric = false;
    if (!column.is_numeric) return column.categories.add(word);
    if (!number && !is_missing(word)) throw not_a_number(word).at(line.locate(word));
    column.numbers.push_back(number.value_or(NAN));
}

void RowParser::add_line(const Line& line) {
    std::string_view rest = line.text;
    positions.emplace_back(0);
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const std::string_view word = take_word(rest);
        if (word.empty()) throw wrong_width(line);
        if (columns[index].is_needed()) add_cell(index, word, number_in_cell(word), line);
    }
    if (const std::string_view more = take_word(rest); more.empty() || more[0] == '#') return;
    if (!allows_extra_columns_) throw wrong_width(line);
    if (left_out.empty())
        left_out = fmt::format("what rows have after column {}, as in line {}, is left out", columns.size(),
                               line.number);
}

bool RowParser::add_plain_rows(std::string_view text) {
    if (text.find('#') != std::string_view::npos || text.find('*') != std::string_view::npos ||
        !plain_.split(text, columns.size()))
        return false;
    const auto is_id = [](double number) {
        return std::abs(number) < 1e15 && number == static_cast<double>(static_cast<std::int64_t>(number));
    };
    for (std::size_t index = 0; index < columns.size(); ++index) {
        Column& column = columns[index];
        const bool wants_numbers = column.axis >= 0 || column.is_id || (column.is_kept && column.is_numeric);
        if (wants_numbers && !plain_.read_numbers(index, column.batch)) return false;
        if (column.is_id && !std::all_of(column.batch.begin(), column.batch.end(), is_id)) return false;
    }
    const std::size_t first = positions.size();
    positions.resize(first + plain_.count());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        Column& column = columns[index];
        if (column.axis >= 0) {
            for (std::size_t row = 0; row < plain_.count(); ++row)
                (&positions[first + row].x)[column.axis] = column.batch[row];
        }
        if (column.is_id) ids.insert(ids.end(), column.batch.begin(), column.batch.end());
        if (column.is_kept && column.is_numeric)
            column.numbers.insert(column.numbers.end(), column.batch.begin(), column.batch.end());
        if (!column.is_kept || column.is_numeric) continue;
        for (std::size_t row = 0; row < plain_.count(); ++row) column.categories.add(plain_.word(row, index));
    }
    return true;
}

void RowParser::add_lines(std::string_view text, const std::string& path, std::uint64_t first_line) {
    constexpr std::size_t batch_bytes = 1 << 13;
    while (!text.empty() && wants_rows()) {
        const std::string_view batch =
            text.substr(0, std::min(text.find('\n', is_probe_ ? 0 : batch_bytes), text.size() - 1) + 1);
        text.remove_prefix(batch.size());
        if (!is_probe_ && add_plain_rows(batch)) {
            first_line += plain_.count();
            continue;
        }
        for (Lines lines(batch, path, first_line); lines.next();) {
            if (trimmed(lines.line().text)[0] != '#') add_line(lines.line());
        }
        first_line += std::count(batch.begin(), batch.end(), '\n');
    }
}

void RowParser::add_cells(std::span<const std::string_view> cells, const Line& line,
                          const TableLayout& head) {
    positions.emplace_back(0);
    for (std::size_t i = 0; i < columns.size(); ++i) add_cell(i, cells[i], head.number_in(cells[i]), line);
}

}  // namespace oscar::formats
