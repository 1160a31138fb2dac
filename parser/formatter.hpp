#pragma once

// The script formatter.

#include <memory>
#include <string>

#include "base/source.hpp"

namespace oscar::parser {

/// The script with even spacing and indentation, one statement to a line, and long statements wrapped. Its
/// tokens, comments and other line breaks stay. Throws the script's syntax errors.
std::string format_script(const std::shared_ptr<const Source>& source);

}  // namespace oscar::parser
