#pragma once

// Compiles scripts, statements, expressions and action strings into blocks that a director can run.

#include <memory>

#include "director/bytecode/code.hpp"
#include "parser/syntax.hpp"

namespace oscar::inline director {

/// The script's top-level `let`s become global variables.
Block* compile_script(Director& director, const std::shared_ptr<const Source>& source);
/// These two serve the prompt. The block of an expression gives its value.
Block* compile_statement(Director& director, const std::shared_ptr<const Source>& source,
                         const parser::Node& statement);
Block* compile_expression(Director& director, const std::shared_ptr<const Source>& source,
                          const parser::Node& expression);

/// Wraps a string that a script wants run. Errors point into its literal or, if it was computed, to a file
/// called `name`.
std::shared_ptr<const Source> source_in_text(const Director& director, const Text& text, const char* name);

/// An action string sees global names, and its `let`s are local.
Block* compile_action(Director& director, const std::shared_ptr<const Source>& source);

}  // namespace oscar::inline director
