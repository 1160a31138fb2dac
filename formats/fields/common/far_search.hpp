#pragma once

// Finds the mark that ends a long stretch of a file.

#include <string_view>

namespace oscar::formats {

/// Like `text.find(mark)`, on all cores. It releases the mapped pages that it has passed.
std::size_t find_far(std::string_view text, std::string_view mark);

}  // namespace oscar::formats
