#pragma once

// `--watch`: shoots again whenever the script or one of its inputs changes.

#include <functional>

#include "app/command_line/arguments/command_line.hpp"
#include "app/common/terminal.hpp"

namespace oscar::app {

/// Calls `shoot` after each change to a file that it has read, until a signal arrives. Errors are printed,
/// and watching goes on.
[[noreturn]] void watch(const CommandLine& line, Console& console, const std::function<void()>& shoot);

}  // namespace oscar::app
