#pragma once

#include <string>
#include <string_view>

#include "parser/syntax.hpp"

namespace oscar {

/// Text that parses to the same tree as `script`, the body that `parse_script` gave. Comments are lost.
std::string print_script(const Node& script);

/// A string literal whose value is `text`.
std::string quote(std::string_view text);

}  // namespace oscar
