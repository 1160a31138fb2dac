#pragma once

// `oscar clerk`: lists, verifies, prunes, archives, restores and exports the frames in the cache.

#include "app/command_line/arguments/command_line.hpp"
#include "base/notices.hpp"

namespace oscar::app {

/// False if damaged entries were found, or frames are missing.
bool run_clerk(const CommandLine& line, Notices& notices);

}  // namespace oscar::app
