#pragma once

#include <memory>

#include "base/source.hpp"

namespace oscar {

class Console;
class DrawAhead;
class Session;
struct CommandLine;

/// Runs a script with `--listen` or `--realtime`. Its frames are drawn as it goes, so that it is still there
/// to be talked to while they are.
void run_live(const std::shared_ptr<const Source>& script, const CommandLine& line, Session& session,
              Console& console, DrawAhead& ahead);

}  // namespace oscar
