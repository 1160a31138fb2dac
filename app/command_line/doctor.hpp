#pragma once

// `oscar doctor`: tries each renderer, codec, font and late-loaded library, and prints what works.

#include "app/command_line/arguments/command_line.hpp"

namespace oscar::app {

/// False if something that an ordinary film needs has failed.
bool run_doctor(const CommandLine& line);

}  // namespace oscar::app
