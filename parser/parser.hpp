#pragma once

// Loads scripts and parses them into syntax trees.

#include <functional>
#include <memory>
#include <string>

#include "parser/syntax.hpp"

namespace oscar::parser {

inline constexpr int max_script_nesting = 200;
inline constexpr std::size_t max_script_bytes = 64UL << 20U;

/// Reads a script file, in UTF-8 or UTF-16.
std::shared_ptr<Source> load_script(const std::string& path);

/// Throws an error that names a file's format, if it is not a script. Only higher layers can detect formats.
using IncludeCheck = std::function<void(const std::string& path)>;

/// Reads the script that a `<` directive names. Throws if includes are circular or too deep.
std::shared_ptr<Source> load_included(const std::string& path, const SourceSpan& directive,
                                      const IncludeCheck& check);

/// Parses a script into a `body` node. Throws one Error that holds all the syntax errors found.
Node parse_script(const std::shared_ptr<const Source>& source);
/// Parses a source that holds one expression, with an optional `;`.
Node parse_expression(const std::shared_ptr<const Source>& source);
/// Whether a script could write `text` as a name.
bool is_name(const std::string& text);

}  // namespace oscar::parser
