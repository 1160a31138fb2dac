#pragma once

// Runs a film's script from start to end. Between ticks it serves the consoles of `--listen`, keeps to the
// clock for `--realtime`, serves a live window, and has frames drawn while the script's data is still
// arriving.

#include <memory>

#include "base/source.hpp"

namespace oscar::engine {
class Run;
class DrawAhead;
}  // namespace oscar::engine

namespace oscar::app {

class Console;
struct CommandLine;

/// `ahead` is null if nothing is to be drawn until the script has ended.
void play_script(const std::shared_ptr<const Source>& script, const CommandLine& line, engine::Run& run,
                 Console& console, engine::DrawAhead* ahead);

}  // namespace oscar::app
