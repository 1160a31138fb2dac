#pragma once

#include <optional>
#include <string>

#include "liaisons/intake/intake.hpp"

namespace oscar {

/// The script that shows each file as a path of its own, if they are pose logs that cover the same time, as a
/// true path and its estimate do.
std::optional<std::string> script_of_paths(const Intake& intake);

}  // namespace oscar
