#pragma once

#include <vector>

#include "app/command_line.hpp"

namespace oscar {

/// A warning for each option that can do nothing on this command line.
std::vector<Error> idle_options(const CommandLine& line);

}  // namespace oscar
