#pragma once

// The language server's outline and go-to-definition, which work from the syntax tree alone.

#include "app/common/json.hpp"
#include "parser/syntax.hpp"

namespace oscar::app {

/// The objects, variables, functions and classes of a script, as the protocol's DocumentSymbols.
Json outline_of(const Source& source, const parser::Node& tree);

/// The word at an offset, or just before it. Empty if there is none.
Span word_at(std::string_view text, std::uint32_t offset);

/// Where the name at an offset is made: in its own scope, in the script, or in a file that this includes. For
/// a selector, the members of that name in the scripts' classes; for an include, its file.
std::vector<SourceSpan> definitions_of(const std::shared_ptr<const Source>& source, const parser::Node& tree,
                                       std::uint32_t offset);

}  // namespace oscar::app
