#pragma once

#include "app/command_line/arguments/command_line.hpp"
#include "app/command_line/arguments/usage.hpp"

namespace oscar {

Error usage_error(const std::string& message);

/// Fills in what the arguments say, each taken on its own. False if it has answered --help or --version.
bool read_arguments(int count, const char* const* arguments, CommandLine& line);

/// From the declarations that `read_arguments` goes by.
Usage program_usage();

}  // namespace oscar
