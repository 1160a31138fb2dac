#pragma once

#include <optional>
#include <vector>

#include "app/command_line/command_line.hpp"

namespace oscar {

class Mentions;

/// A warning for each option that can do nothing on this command line.
std::vector<Diagnostic> idle_options(const CommandLine& line);
/// The one that depends on what the script says too.
std::optional<Diagnostic> idle_quality(const CommandLine& line, const Mentions& script);

}  // namespace oscar
