#pragma once

#include "app/command_line/command_line.hpp"
#include "app/common/terminal.hpp"

namespace oscar {

/// Runs statements from a terminal or a pipe until they end. False if the input was a pipe and any failed.
bool run_prompt(const CommandLine& line, Console& console, Notices& notices);

}  // namespace oscar
