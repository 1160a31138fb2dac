#pragma once

#include "app/command_line/arguments/command_line.hpp"

namespace oscar {

/// Tries each renderer, codec, alphabet and late library, and prints what works. False if something fails
/// that an ordinary film needs.
bool run_doctor(const CommandLine& line);

}  // namespace oscar
