#include "liaisons/text/cells.hpp"

#include <algorithm>
#include <string>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar {
namespace {

/// Whether spaces or tabs part the row, so that its commas are decimal ones: `0,5 1,25 3`.
bool commas_are_decimal(std::string_view row) {
    const std::vector<std::string_view> words = split_words(row);
    return words.size() > 2 &&
           std::all_of(words.begin(), words.end(),
                       [](std::string_view word) {
                           return !word.starts_with(',') && !word.ends_with(',') &&
                                  std::count(word.begin(), word.end(), ',') < 2;
                       }) &&
           number_in_cell(words[0]);
}

char separator_of(std::string_view row) {
    const auto has = [&](char sign) { return row.find(sign) != std::string_view::npos; };
    if (has(';')) return ';';
    if (has('|')) return '|';
    if (has(',') && !commas_are_decimal(row)) return ',';
    // A header's names may hold spaces, if tabs part them.
    return has('\t') && !number_in_cell(split_words(row).front()) ? '\t' : ' ';
}

std::string_view unquoted(std::string_view cell) {
    cell = trimmed(cell);
    const bool is_quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    return is_quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

}  // namespace

std::vector<std::string_view> split_cells(std::string_view row) {
    row = trimmed(row);
    std::vector<std::string_view> cells;
    if (row.empty()) return cells;
    const char separator = separator_of(row);
    bool in_quotes = false;
    std::size_t begin = 0;
    for (std::size_t at = 0; at <= row.size(); ++at) {
        if (at < row.size() && row[at] == '"') in_quotes = !in_quotes;
        if (at < row.size() && (in_quotes || (separator == ' ' ? !is_blank(row[at]) : row[at] != separator)))
            continue;
        if (separator != ' ' || at > begin) cells.push_back(unquoted(row.substr(begin, at - begin)));
        begin = at + 1;
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

std::optional<double> number_in_cell(std::string_view cell) {
    if (const auto number = parse_number(cell)) return number;
    std::string respelt(cell);
    std::replace(respelt.begin(), respelt.end(), ',', '.');
    return parse_number(respelt);
}

}  // namespace oscar
