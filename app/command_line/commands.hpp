#pragma once

// Dispatches a parsed command line to the command that it names.

#include "app/command_line/arguments/command_line.hpp"
#include "app/common/terminal.hpp"

namespace oscar::app {

/// A failure is thrown as an Error. Commands that can find several errors print them and return false.
bool run_command_line(const CommandLine& line, Console& console);

}  // namespace oscar::app
