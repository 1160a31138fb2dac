#include "liaisons/text/cells.hpp"

#include <algorithm>
#include <array>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar {
namespace {

/// Spreadsheets put spaces that do not break between thousands, and before units.
std::string with_plain_spaces(std::string_view cell) {
    std::string text(cell);
    for (const std::string_view space : {"\u00A0", "\u202F"}) {
        for (std::size_t at = text.find(space); at != std::string::npos; at = text.find(space))
            text.replace(at, space.size(), " ");
    }
    return text;
}

constexpr auto nowhere = std::string_view::npos;

/// Whether spaces or tabs part the row, so that its commas are decimal ones: `0,5 1,25 3`.
bool commas_are_decimal(std::string_view row) {
    const Cells words = split_words(row);
    const auto fits = [](std::string_view word) {
        return word.find(',') == nowhere ||
               (!word.starts_with(',') && !word.ends_with(',') && number_in_cell(word));
    };
    return words.size() > 1 && std::all_of(words.begin(), words.end(), fits);
}

std::string_view unquoted(std::string_view cell) {
    cell = trimmed(cell);
    const bool is_quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    return is_quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

/// The row with what is inside quotes blotted out.
std::string outside_quotes(std::string_view row) {
    std::string rest(row);
    bool in_quotes = false;
    for (char& byte : rest) {
        if (byte == '"') in_quotes = !in_quotes;
        if (in_quotes) byte = '"';
    }
    return rest;
}

/// `1,234,567` without its signs, if they stand where thousands end.
std::optional<std::string> without_thousands(std::string_view whole_part, char sign) {
    std::string digits;
    for (std::size_t at = whole_part.find(sign), groups = 0; at != nowhere;
         at = whole_part.find(sign), ++groups) {
        const std::size_t first_digit = std::min(whole_part.find_first_of("0123456789"), at);
        if (groups > 0 ? at != 3
                       : at == first_digit || at - first_digit > 3 || whole_part[first_digit] == '0')
            return std::nullopt;
        digits += whole_part.substr(0, at);
        whole_part.remove_prefix(at + 1);
    }
    return !digits.empty() && whole_part.size() == 3 ? std::optional(digits.append(whole_part))
                                                     : std::nullopt;
}

}  // namespace

char separator_of(std::string_view row) {
    const std::string bare = outside_quotes(row);
    const auto has = [&](char sign) { return bare.find(sign) != std::string::npos; };
    if (has('\t') && !trimmed(bare).empty()) {
        // Tabs that only align columns are blanks like any other.
        const Cells cells = split_cells(bare, '\t');
        const auto holds_several = [](std::string_view cell) {
            const Cells words = split_words(cell);
            return (words.size() > 1 && parse_number(words[0]) && parse_number(words[1])) ||
                   cell.ends_with(',') || cell.ends_with(';');
        };
        if (std::none_of(cells.begin(), cells.end(), holds_several)) return '\t';
    }
    if (has(';')) return ';';
    if (has('|')) return '|';
    return has(',') && !commas_are_decimal(bare) ? ',' : ' ';
}

Cells split_cells(std::string_view row, char separator) {
    Cells cells;
    bool in_quotes = false;
    std::size_t begin = 0;
    for (std::size_t at = 0; at <= row.size(); ++at) {
        // An inch sign in the middle of a cell opens nothing.
        if (at < row.size() && row[at] == '"' &&
            (in_quotes || trimmed(row.substr(begin, at - begin)).empty() || row[at - 1] == '"'))
            in_quotes = !in_quotes;
        if (at < row.size() && (in_quotes || (separator == ' ' ? !is_blank(row[at]) : row[at] != separator)))
            continue;
        if (separator != ' ' || at > begin) cells.push_back(unquoted(row.substr(begin, at - begin)));
        begin = at + 1;
    }
    return cells;
}

Cells split_cells(std::string_view row) {
    row = trimmed(row);
    const char separator = separator_of(row);
    Cells cells = split_cells(row, separator);
    if (separator == '\t') std::erase(cells, "");
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

std::string text_of_cell(std::string_view cell) {
    // The apostrophe that keeps a spreadsheet from taking it for a formula.
    if (cell.size() > 1 && cell[0] == '\'' && std::string_view("=+-@").find(cell[1]) != nowhere)
        cell.remove_prefix(1);
    std::string text;
    for (std::size_t at = 0; at < cell.size(); at += cell.substr(at, 2) == "\"\"" ? 2 : 1) text += cell[at];
    return text;
}

std::optional<double> number_in_cell(std::string_view cell, char decimal_sign) {
    if (const auto number = parse_number(cell)) return number;
    if (cell.empty() || !is_digit(cell.back())) return std::nullopt;
    std::string respelt = with_plain_spaces(cell);
    const std::size_t point = std::min(respelt.find(decimal_sign), respelt.size());
    if (point < respelt.size()) respelt[point] = '.';
    for (const char sign : {decimal_sign == ',' ? '.' : ',', ' ', '\''}) {
        if (const auto digits = without_thousands(std::string_view(respelt).substr(0, point), sign))
            return parse_number(*digits + respelt.substr(point));
    }
    return parse_number(trimmed(respelt));
}

char decimal_sign_of(std::string_view cell) {
    const std::optional<double> with_comma = number_in_cell(cell, ',');
    const std::optional<double> with_point = number_in_cell(cell, '.');
    if (cell.find(',') == nowhere) return with_point && cell.find('.') != nowhere ? '.' : '\0';
    if (with_comma.has_value() == with_point.has_value()) return '\0';
    return with_comma ? ',' : '.';
}

bool is_missing(std::string_view cell) {
    constexpr std::array<std::string_view, 10> words{"",    "-",    "--",   "?",    "na",
                                                     "n/a", "#n/a", "null", "none", "\u2014"};
    constexpr std::array<std::string_view, 6> failures{"#DIV/0!", "#VALUE!", "#REF!",
                                                       "#NAME?",  "#NUM!",   "#NULL!"};
    if (std::find(failures.begin(), failures.end(), cell) != failures.end()) return true;
    return cell.size() < 5 && std::find(words.begin(), words.end(), lower_case(cell)) != words.end();
}

std::pair<std::string, std::string> name_and_unit(std::string_view heading) {
    const std::string spaced = with_plain_spaces(heading);
    heading = trimmed(spaced);
    const std::size_t open =
        heading.ends_with(']') ? heading.rfind('[') : (heading.ends_with(')') ? heading.find('(') : nowhere);
    if (open == nowhere) return {text_of_cell(heading), ""};
    const std::string_view unit = trimmed(heading.substr(open + 1, heading.size() - open - 2));
    // `c_stress[2]` and `g(r)` are names.
    const bool is_attached = open > 0 && !is_blank(heading[open - 1]);
    if (is_attached && (parse_number(unit) || (open == 1 && heading.ends_with(')') && unit != "s")))
        return {text_of_cell(heading), ""};
    return {text_of_cell(trimmed(heading.substr(0, open))), std::string(unit)};
}

bool ends_in_open_quote(const Cells& cells) {
    return !cells.empty() && cells.back().starts_with('"') && std::ranges::count(cells.back(), '"') % 2 == 1;
}

std::string plain_name(std::string_view heading) {
    std::string name = lower_case(heading.substr(0, heading.find_first_of("([/")));
    std::erase_if(name, [](char letter) { return !is_digit(letter) && (letter < 'a' || letter > 'z'); });
    return name;
}

}  // namespace oscar
