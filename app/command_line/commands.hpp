#pragma once

#include "app/command_line/arguments/command_line.hpp"
#include "app/common/terminal.hpp"

namespace oscar {

/// Carries out a command line. What goes wrong is thrown as an Error or, where there may be several, told to
/// the console; then the result is false.
bool carry_out(const CommandLine& line, Console& console);

}  // namespace oscar
