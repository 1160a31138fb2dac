#pragma once

// Runs a film's script from start to end. Between ticks it serves the consoles of `--listen`, keeps to the
// clock for `--realtime`, and has frames drawn while the script's data is still arriving.

#include <memory>

#include "base/source.hpp"

namespace oscar {

class Console;
class DrawAhead;
class Run;
struct CommandLine;

/// `ahead` is null if nothing is to be drawn until the script has ended.
void play_script(const std::shared_ptr<const Source>& script, const CommandLine& line, Run& run,
                 Console& console, DrawAhead* ahead);

}  // namespace oscar
