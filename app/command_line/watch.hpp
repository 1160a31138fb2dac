#pragma once

#include <functional>

#include "app/command_line/arguments/command_line.hpp"
#include "app/common/terminal.hpp"

namespace oscar {

/// Calls `shoot` again whenever something that it has read changes, until a signal ends it. Errors are only
/// told.
[[noreturn]] void watch(const CommandLine& line, Console& console, const std::function<void()>& shoot);

}  // namespace oscar
