#pragma once

#include "app/command_line/command_line.hpp"
#include "app/common/terminal.hpp"
#include "base/source.hpp"

namespace oscar {

/// With the line ends of the original.
std::string formatted(const std::shared_ptr<const Source>& source);

/// `oscar fmt`. False if a file has an error or, with --check, would change.
bool format_files(const CommandLine& line, Console& console);

}  // namespace oscar
