#pragma once

#include "app/command_line.hpp"
#include "app/console.hpp"

namespace oscar {

/// `oscar fmt`. False if a file has an error or, with --check, would change.
bool format_files(const CommandLine& line, Console& console);

}  // namespace oscar
