#pragma once

// Warnings for options that were given but have no effect.

#include <optional>
#include <vector>

#include "app/command_line/arguments/command_line.hpp"

namespace oscar::inline director {
class NameUsage;
}

namespace oscar::app {

/// A warning for each option that can do nothing on this command line.
std::vector<Diagnostic> ineffective_option_warnings(const CommandLine& line);
/// The warning for --quality, whose effect also depends on the selectors that the script uses.
std::optional<Diagnostic> ineffective_quality_warning(const CommandLine& line, const NameUsage& script);

}  // namespace oscar::app
