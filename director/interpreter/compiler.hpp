#pragma once

#include <memory>

#include "director/interpreter/code.hpp"

namespace oscar {

/// A whole script. Its top-level `let`s are global variables.
Block* compile_script(Director& director, const std::shared_ptr<const Source>& source);
/// An action string. It sees global names, and its `let`s are its own.
Block* compile_action(Director& director, const std::shared_ptr<const Source>& source);

}  // namespace oscar
