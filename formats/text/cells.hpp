#pragma once

// Splits the rows of text tables (CSV and its relatives) into cells, and parses cells and column headings.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oscar::formats {

using Cells = std::vector<std::string_view>;

/// The separator that stands for any run of blanks and parentheses, as in OpenFOAM's `0.1 (1 2 3)`.
inline constexpr char blanks_and_parentheses = '(';

/// Guesses a row's separator: `;`, `|`, `,`, a tab, a space (any run of blanks) or `blanks_and_parentheses`.
char separator_of(std::string_view row);

/// The cells of a row of a table, trimmed and without their quotes.
Cells split_cells(std::string_view row, char separator);
/// Splits by the separator guessed from this row alone, and drops trailing empty cells.
Cells split_cells(std::string_view row);

/// Unescapes a cell: `""` becomes `"`, and a protective apostrophe in front is dropped.
std::string text_of_cell(std::string_view cell);
/// Quotes and escapes text so that `split_cells` and `text_of_cell` give it back.
std::string cell_of_text(std::string text);

/// Parses a cell as a number. `decimal_sign` is a comma or a point; the other sign, an apostrophe or a space
/// may separate thousands.
std::optional<double> number_in_cell(std::string_view cell, char decimal_sign = ',');
/// The decimal sign that the cell proves its table to use; 0 if it proves nothing, as `1,234` does.
char decimal_sign_of(std::string_view cell);

/// Whether the cell marks a missing value: empty, `NA`, `null` and the like.
bool is_missing(std::string_view cell);
/// Whether the cell is a spreadsheet's error value, such as `#DIV/0!`. These count as missing.
bool is_failed_formula(std::string_view cell);
/// Whether the cell is the asterisks that Fortran writes for a number too wide for its field.
bool is_overflow(std::string_view cell);
/// `true` and `false` as 1 and 0.
std::optional<double> parse_boolean(std::string_view cell);
/// Whether the line starts as a comment does in a table with this separator.
bool is_comment(std::string_view line, char separator);

/// "Force [kN]" and "Force (kN)" give ("Force", "kN").
std::pair<std::string, std::string> name_and_unit(std::string_view heading);
bool looks_like_unit(std::string_view cell);
/// For matching names: "p_RS_R_x [m]" gives "prsrx".
std::string normalized_name(std::string_view heading);
/// Like `normalized_name`, but keeps paths and indices: "/odom/q[0]" gives "odomq0".
std::string letters_and_digits(std::string_view name);

/// Whether the row ends inside a quoted cell, which then continues on the next line.
bool ends_in_open_quote(std::string_view row, char separator);

}  // namespace oscar::formats
