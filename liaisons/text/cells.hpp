#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace oscar {

/// The cells of a row of a table, as spreadsheets and programs write them: parted by semicolons, commas,
/// tabs or spaces, perhaps quoted. Empty cells at the end are dropped.
std::vector<std::string_view> split_cells(std::string_view row);

/// A cell as a number. A comma in it is a decimal comma, since it has not parted cells.
std::optional<double> number_in_cell(std::string_view cell);

}  // namespace oscar
