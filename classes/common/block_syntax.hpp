#pragma once

// The syntax tree of a script's block or function, for classes that read its text rather than only call it.

#include "director/bytecode/code.hpp"
#include "parser/syntax.hpp"

namespace oscar::classes {

/// Parses the text of a block or a function. The spans count from the text's start.
parser::Node parse_block(const std::string& text);

/// A surface is compiled at every tick, so the code keeps its tree.
const parser::Node& syntax_of(Code& code);

}  // namespace oscar::classes
