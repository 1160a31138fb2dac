#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oscar {

using Cells = std::vector<std::string_view>;

/// What seems to part the cells of this row: `;`, `|`, `,`, a tab, or a space for any run of blanks.
char separator_of(std::string_view row);

/// The cells of a row of a table, trimmed and without their quotes.
Cells split_cells(std::string_view row, char separator);
/// By the row's own separator. Empty cells at the end are dropped.
Cells split_cells(std::string_view row);

/// A cell's text as it was meant, with `""` made `"`.
std::string text_of_cell(std::string_view cell);

/// A cell as a number. `decimal_sign` is a comma or a point; the other, an apostrophe or a space may part
/// thousands.
std::optional<double> number_in_cell(std::string_view cell, char decimal_sign = ',');
/// The decimal sign that the cell proves its table to use; 0 if it proves nothing, as `1,234` does.
char decimal_sign_of(std::string_view cell);

/// Empty, `NA`, `null` and their kin.
bool is_missing(std::string_view cell);

/// "Force [kN]" and "Force (kN)" give ("Force", "kN").
std::pair<std::string, std::string> name_and_unit(std::string_view heading);
/// For matching names: "p_RS_R_x [m]" gives "prsrx".
std::string plain_name(std::string_view heading);

/// Whether the last of them starts a quotation, which the next line must go on with.
bool ends_in_open_quote(const Cells& cells);

}  // namespace oscar
