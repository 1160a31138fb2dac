#pragma once

namespace oscar {

class Console;
struct CommandLine;

/// `oscar studio`. Only a signal ends it.
[[noreturn]] bool run_studio(const CommandLine& line, Console& console);

}  // namespace oscar
