#pragma once

#include <memory>
#include <string>

#include "parser/syntax.hpp"

namespace oscar {

inline constexpr int deepest_nesting = 200;
inline constexpr std::size_t largest_script = 64UL << 20U;

/// Reads a script file, in UTF-8 or UTF-16.
std::shared_ptr<Source> load_script(const std::string& path);

/// The statements of a script, as a body. Throws an Error at the first mistake.
Node parse_script(const std::shared_ptr<const Source>& source);
/// A source that holds one expression and nothing else.
Node parse_expression(const std::shared_ptr<const Source>& source);
/// Whether a script could write `text` as a name.
bool is_name(const std::string& text);

}  // namespace oscar
