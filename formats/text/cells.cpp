#include "formats/text/cells.hpp"

#include <algorithm>
#include <array>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/timestamps.hpp"

namespace oscar::formats {
namespace {

/// Spreadsheets put non-breaking spaces between thousands, and before units.
std::string with_plain_spaces(std::string_view cell) {
    std::string text(cell);
    for (const std::string_view space : {"\u00A0", "\u202F", "\n"}) {
        for (std::size_t at = text.find(space); at != std::string::npos; at = text.find(space, at))
            text.replace(at, space.size(), " ");
    }
    return text;
}

constexpr auto not_found = std::string_view::npos;

/// Whether blanks separate the cells, so that the commas are decimal signs: `0,5 1,25 3`.
bool commas_are_decimal(std::string_view row) {
    const Cells words = split_words(row);
    const auto fits = [](std::string_view word) {
        return word.find(',') == not_found ||
               (!word.starts_with(',') && !word.ends_with(',') && number_in_cell(word));
    };
    return words.size() > 1 && std::all_of(words.begin(), words.end(), fits);
}

/// Whether the cell would not be read as text.
bool reads_as_value(std::string_view cell) {
    return is_missing(cell) || number_in_cell(cell, ',') || number_in_cell(cell, '.') ||
           parse_boolean(cell) || parse_date_time(cell) || is_overflow(cell);
}

/// An apostrophe in front keeps a spreadsheet, and OSCAR, from taking text for a formula or a value.
bool needs_apostrophe(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
    return !text.empty() && (text.find_first_of("=+-@") == 0 || reads_as_value(trimmed(text)));
}

std::string_view unquoted(std::string_view cell) {
    cell = trimmed(cell);
    if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
    cell = cell.substr(1, cell.size() - 2);
    // Quotes keep the blanks around text.
    const std::string_view inner = trimmed(cell);
    return inner.size() == cell.size() || reads_as_value(inner) ? inner : cell;
}

/// The row with its quoted text overwritten by quotation marks.
std::string mask_quoted(std::string_view row) {
    std::string rest(row);
    bool in_quotes = false;
    for (std::size_t at = 0; at < row.size(); ++at) {
        if (row[at] == '"' &&
            (in_quotes || at == 0 || std::string_view(",;|\t \"").find(row[at - 1]) != not_found))
            in_quotes = !in_quotes;
        if (in_quotes) rest[at] = '"';
    }
    return rest;
}

/// Whether blanks separate the cells, and some numbers are grouped in parentheses.
bool has_vectors(std::string_view row) {
    const std::size_t close = row.find(')');
    const std::size_t open = close == not_found ? not_found : row.rfind('(', close);
    if (open == not_found || row.find_first_of(",;|") != not_found) return false;
    const Cells words = split_words(row.substr(open + 1, close - open - 1));
    return words.size() > 1 &&
           std::ranges::all_of(words, [](std::string_view word) { return parse_number(word).has_value(); });
}

/// Calls `take` with each raw cell. Returns whether the row ends inside quotes.
bool for_each_cell(std::string_view row, char separator, const auto& take) {
    const bool skips_runs = separator == ' ' || separator == blanks_and_parentheses;
    const auto is_separator = [&](char byte) {
        return byte == separator || (skips_runs && (is_blank(byte) || (separator != ' ' && byte == ')')));
    };
    bool in_quotes = false;
    bool was_quoted = false;
    std::size_t begin = 0;
    for (std::size_t at = 0; at <= row.size(); ++at) {
        // An inch sign in the middle of a cell opens nothing.
        if (at < row.size() && row[at] == '"' &&
            (in_quotes ||
             (was_quoted ? row[at - 1] == '"' : trimmed(row.substr(begin, at - begin)).empty()))) {
            in_quotes = !in_quotes;
            was_quoted = true;
        }
        if (at < row.size() && (in_quotes || !is_separator(row[at]))) continue;
        if (!skips_runs || at > begin) take(row.substr(begin, at - begin));
        begin = at + 1;
        was_quoted = false;
    }
    return in_quotes;
}

/// Whether what is in parentheses right after `stem` belongs to the name, as in `g(r)`, `Cd(f)` and `max(T)`.
bool is_argument(std::string_view stem, std::string_view inner) {
    constexpr std::array<std::string_view, 10> operations{"min",     "max", "sum",  "mag",       "avg",
                                                          "average", "div", "grad", "integrate", "location"};
    if (stem.size() == 1) return inner != "s";
    if (inner.size() == 1 && std::string_view("fijnpruvwxyz").find(inner[0]) != not_found) return true;
    return std::ranges::count(operations, stem) > 0 || stem.ends_with("Average") ||
           stem.ends_with("Integrate");
}

/// Removes the thousands separators from `1,234,567`. Returns nullopt unless they mark groups of three.
std::optional<std::string> without_thousands(std::string_view whole_part, char mark) {
    std::string digits;
    for (std::size_t at = whole_part.find(mark), groups = 0; at != not_found;
         at = whole_part.find(mark), ++groups) {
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
    const std::string bare = mask_quoted(row);
    const auto has = [&](char mark) { return bare.find(mark) != std::string::npos; };
    if (has_vectors(bare)) return blanks_and_parentheses;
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
    for_each_cell(row, separator, [&](std::string_view cell) { cells.push_back(unquoted(cell)); });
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
    if (cell.starts_with('\'') && needs_apostrophe(cell.substr(1))) cell.remove_prefix(1);
    std::string text;
    for (std::size_t at = 0; at < cell.size(); at += cell.substr(at, 2) == "\"\"" ? 2 : 1) text += cell[at];
    return text;
}

std::string cell_of_text(std::string text) {
    if (needs_apostrophe(text)) text.insert(0, 1, '\'');
    const Cells words = split_words(text);
    const bool is_plain = text.find_first_of("\"\r\n\t,;|#%!/(") == not_found && trimmed(text) == text &&
                          (words.size() < 2 || std::ranges::none_of(words, reads_as_value));
    if (is_plain) return text;
    std::string quoted = "\"";
    for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted + "\"";
}

std::optional<double> number_in_cell(std::string_view cell, char decimal_sign) {
    if (const auto number = parse_number(cell)) return number;
    if (cell.empty() || !is_digit(cell.back())) return std::nullopt;
    std::string respelt = with_plain_spaces(cell);
    const std::size_t point = std::min(respelt.find(decimal_sign), respelt.size());
    if (point < respelt.size()) respelt[point] = '.';
    for (const char mark : {decimal_sign == ',' ? '.' : ',', ' ', '\''}) {
        if (const auto digits = without_thousands(std::string_view(respelt).substr(0, point), mark))
            return parse_number(*digits + respelt.substr(point));
    }
    return parse_number(trimmed(respelt));
}

char decimal_sign_of(std::string_view cell) {
    const std::optional<double> with_comma = number_in_cell(cell, ',');
    const std::optional<double> with_point = number_in_cell(cell, '.');
    if (cell.find(',') == not_found) return with_point && cell.find('.') != not_found ? '.' : '\0';
    if (with_comma.has_value() == with_point.has_value()) return '\0';
    return with_comma ? ',' : '.';
}

bool is_missing(std::string_view cell) {
    constexpr std::array<std::string_view, 12> words{"",     "-",    "--",   "?",    "na",  "n/a",
                                                     "#n/a", "<na>", "null", "none", "nat", "\u2014"};
    if (is_failed_formula(cell) || cell.ends_with("1.#IND") || cell.ends_with("1.#QNAN")) return true;
    return cell.size() < 5 && std::find(words.begin(), words.end(), lower_case(cell)) != words.end();
}

bool is_failed_formula(std::string_view cell) {
    // Excel's, in its commonest languages, and those of LibreOffice and Google Sheets.
    static constexpr std::array<std::string_view, 27> failures{
        "#N/A",     "#DIV/0!",   "#VALUE!",  "#REF!",    "#NAME?",   "#NUM!",    "#NULL!",
        "#SPILL!",  "#CALC!",    "#ERROR!",  "#NV",      "#WERT!",   "#BEZUG!",  "#ZAHL!",
        "#VALEUR!", "#NOM?",     "#NOMBRE!", "#N/D",     "#¡DIV/0!", "#¡VALOR!", "#¡REF!",
        "#¡NUM!",   "#¿NOMBRE?", "#VALOR!",  "#VALORE!", "#RIF!",    "#NOME?"};
    if (cell.starts_with("Err:5")) return cell.size() == 7;
    return cell.starts_with('#') && std::ranges::count(failures, cell) > 0;
}

bool is_overflow(std::string_view cell) {
    return cell.find("**") != not_found && cell.find_first_not_of("*0123456789.+-eE") == not_found;
}

std::optional<double> parse_boolean(std::string_view cell) {
    const std::string word = cell.size() <= 5 ? lower_case(cell) : "";
    return word == "true" || word == "false" ? std::optional(word == "true" ? 1.0 : 0.0) : std::nullopt;
}

bool is_comment(std::string_view line, char separator) {
    line = trimmed(line);
    if (line.empty() || (line[0] == '#' && is_missing(line.substr(0, line.find_first_of(",;\t| ")))))
        return false;
    return std::string_view("#%!@").find(line[0]) != not_found || line.starts_with("//") ||
           (line[0] == ';' && separator == ' ');
}

std::pair<std::string, std::string> name_and_unit(std::string_view heading) {
    const std::string spaced = with_plain_spaces(heading);
    heading = trimmed(spaced);
    const std::size_t open = heading.ends_with(']')
                                 ? heading.rfind('[')
                                 : (heading.ends_with(')') ? heading.find('(') : not_found);
    if (open == not_found) return {text_of_cell(heading), ""};
    const std::string_view unit = trimmed(heading.substr(open + 1, heading.size() - open - 2));
    // `c_stress[2]` and `g(r)` are names.
    const bool is_attached = open > 0 && !is_blank(heading[open - 1]);
    if (is_attached &&
        (parse_number(unit) || (heading.ends_with(')') && is_argument(heading.substr(0, open), unit))))
        return {text_of_cell(heading), ""};
    return {text_of_cell(trimmed(heading.substr(0, open))), std::string(unit)};
}

bool looks_like_unit(std::string_view cell) {
    constexpr std::array<std::string_view, 46> units{
        "s",  "ms", "us", "ns", "ps", "fs",  "sec", "min", "h",   "m",   "mm", "cm",  "um",  "nm",  "km", "a",
        "k",  "c",  "n",  "kn", "pa", "kpa", "mpa", "gpa", "bar", "atm", "j",  "kj",  "ev",  "w",   "kw", "v",
        "mv", "ma", "hz", "kg", "g",  "rad", "deg", "rpm", "1",   "in",  "ft", "lbf", "psi", "degc"};
    return cell.empty() || cell == "-" || cell.starts_with('[') || cell.starts_with('(') ||
           cell.find_first_of("/%^") != not_found || static_cast<unsigned char>(cell[0]) >= 0x80 ||
           std::find(units.begin(), units.end(), lower_case(cell)) != units.end();
}

bool ends_in_open_quote(std::string_view row, char separator) {
    return row.find('"') != not_found && for_each_cell(row, separator, [](std::string_view /*cell*/) {});
}

std::string normalized_name(std::string_view heading) {
    return letters_and_digits(heading.substr(0, heading.find_first_of("([/")));
}

std::string letters_and_digits(std::string_view name) {
    std::string rest = lower_case(name);
    std::erase_if(rest, [](char letter) { return !is_digit(letter) && (letter < 'a' || letter > 'z'); });
    return rest;
}

}  // namespace oscar::formats
