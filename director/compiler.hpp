#pragma once

#include <memory>

#include "director/bytecode/code.hpp"
#include "parser/syntax.hpp"

namespace oscar {

/// A whole script. Its top-level `let`s are global variables.
Block* compile_script(Director& director, const std::shared_ptr<const Source>& source);
/// Parts of one, for the prompt. The second gives its value.
Block* compile_statement(Director& director, const std::shared_ptr<const Source>& source,
                         const Node& statement);
Block* compile_expression(Director& director, const std::shared_ptr<const Source>& source,
                          const Node& expression);

/// Text that a script wants run. Errors point into its literal or, if it was computed, to a file called
/// `name`.
std::shared_ptr<const Source> source_in_text(const Text& text, const char* name);

/// An action string. It sees global names, and its `let`s are its own.
Block* compile_action(Director& director, const std::shared_ptr<const Source>& source);

}  // namespace oscar
