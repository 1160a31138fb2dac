#pragma once

#include "app/command_line.hpp"
#include "app/console.hpp"

namespace oscar {

/// Carries out a command line. Whatever goes wrong is thrown as an Error.
void carry_out(const CommandLine& line, Console& console);

}  // namespace oscar
