#pragma once

// Warnings for options that were given but have no effect.

#include <optional>
#include <vector>

#include "app/command_line/arguments/command_line.hpp"

namespace oscar {

class Mentions;

/// A warning for each option that can do nothing on this command line.
std::vector<Diagnostic> idle_options(const CommandLine& line);
/// The warning for --quality, whose effect also depends on the selectors that the script uses.
std::optional<Diagnostic> idle_quality(const CommandLine& line, const Mentions& script);

}  // namespace oscar
