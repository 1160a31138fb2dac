#pragma once

#include <functional>
#include <memory>
#include <string>

#include "parser/syntax.hpp"

namespace oscar {

inline constexpr int deepest_nesting = 200;
inline constexpr std::size_t largest_script = 64UL << 20U;

/// Reads a script file, in UTF-8 or UTF-16.
std::shared_ptr<Source> load_script(const std::string& path);

/// Throws an error that says what a file is, if it is no script. Only the layers above the readers can tell.
using IncludeCheck = std::function<void(const std::string& path)>;

/// Reads the script for the `<` directive at `directive`. An error if includes go round in a circle, or too
/// deep.
std::shared_ptr<Source> load_included(const std::string& path, const Place& directive,
                                      const IncludeCheck& check);

/// The statements of a script, as a body. Throws one Error with all the mistakes that it finds.
Node parse_script(const std::shared_ptr<const Source>& source);
/// A source that holds one expression, and perhaps a `;`.
Node parse_expression(const std::shared_ptr<const Source>& source);
/// Whether a script could write `text` as a name.
bool is_name(const std::string& text);

}  // namespace oscar
