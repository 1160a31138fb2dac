#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oscar {

using Cells = std::vector<std::string_view>;

/// As a separator, it stands for any run of blanks and parentheses, as in OpenFOAM's `0.1 (1 2 3)`.
inline constexpr char blanks_and_parentheses = '(';

/// What seems to part the cells of this row: `;`, `|`, `,`, a tab, a space for any run of blanks, or the
/// above.
char separator_of(std::string_view row);

/// The cells of a row of a table, trimmed and without their quotes.
Cells split_cells(std::string_view row, char separator);
/// By the row's own separator. Empty cells at the end are dropped.
Cells split_cells(std::string_view row);

/// A cell's text as it was meant, with `""` made `"`.
std::string text_of_cell(std::string_view cell);
/// The cell that `split_cells` and `text_of_cell` make this text of again.
std::string cell_of_text(std::string text);

/// A cell as a number. `decimal_sign` is a comma or a point; the other, an apostrophe or a space may part
/// thousands.
std::optional<double> number_in_cell(std::string_view cell, char decimal_sign = ',');
/// The decimal sign that the cell proves its table to use; 0 if it proves nothing, as `1,234` does.
char decimal_sign_of(std::string_view cell);

/// Empty, `NA`, `null` and their kin.
bool is_missing(std::string_view cell);
/// Of those, what a spreadsheet leaves of a formula, such as `#DIV/0!`.
bool is_failed_formula(std::string_view cell);
/// The stars that Fortran writes for a number that is too wide.
bool is_overflow(std::string_view cell);
/// `true` and `false` as 1 and 0.
std::optional<double> truth_in(std::string_view cell);
/// Whether the line starts as a comment does in a table with this separator.
bool is_comment(std::string_view line, char separator);

/// "Force [kN]" and "Force (kN)" give ("Force", "kN").
std::pair<std::string, std::string> name_and_unit(std::string_view heading);
bool looks_like_unit(std::string_view cell);
/// For matching names: "p_RS_R_x [m]" gives "prsrx".
std::string plain_name(std::string_view heading);
/// The same of the whole of a name, which may be a path or have an index: "/odom/q[0]" gives "odomq0".
std::string letters_and_digits(std::string_view name);

/// Whether its last cell starts a quotation, which the next line must go on with.
bool ends_in_open_quote(std::string_view row, char separator);

}  // namespace oscar
