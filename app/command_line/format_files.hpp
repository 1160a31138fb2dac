#pragma once

// `oscar fmt`, which lays out scripts in the usual way.

#include "app/command_line/arguments/command_line.hpp"
#include "app/common/terminal.hpp"

namespace oscar::app {

/// False if a file has an error or, with --check, would change.
bool format_files(const CommandLine& line, Console& console);

}  // namespace oscar::app
