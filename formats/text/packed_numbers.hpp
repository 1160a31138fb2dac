#pragma once

#include <string_view>

namespace oscar {

/// Removes the first number from `text` and gives it. Fortran's columns may touch: `1.07496E+00-2.88102E+01`.
/// What is no number is taken up to the next blank.
std::string_view take_packed_number(std::string_view& text);

}  // namespace oscar
