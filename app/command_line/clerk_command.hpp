#pragma once

#include "app/command_line/arguments/command_line.hpp"
#include "base/notices.hpp"

namespace oscar {

/// `oscar clerk`. False if it has found damage, or frames are missing.
bool run_clerk(const CommandLine& line, Notices& notices);

}  // namespace oscar
