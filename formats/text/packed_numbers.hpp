#pragma once

// Splits numbers in Fortran's fixed-width output, where they may touch: `1.07496E+00-2.88102E+01`.

#include <string_view>

namespace oscar::formats {

/// Removes the first number from `text` and returns it. Anything else is taken up to the next blank.
std::string_view take_packed_number(std::string_view& text);

}  // namespace oscar::formats
