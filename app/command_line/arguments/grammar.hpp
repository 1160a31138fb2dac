#pragma once

// Declares the commands and options of `oscar` to CLI11, and parses the arguments with them.

#include "app/command_line/arguments/command_line.hpp"
#include "app/command_line/arguments/usage.hpp"

namespace oscar::app {

Error usage_error(const std::string& message);

/// Fills in `line` without checking how options combine. False if it has answered --help or --version.
bool read_arguments(int count, const char* const* arguments, CommandLine& line);

/// Describes the commands and options that `read_arguments` accepts.
Usage program_usage();

}  // namespace oscar::app
