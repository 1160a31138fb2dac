#pragma once

// The starter script that compares several pose logs.

#include <optional>
#include <string>

#include "liaisons/intake/input_files.hpp"

namespace oscar::liaisons {

/// A script that shows each file as its own path. Returns nothing unless the files are pose logs that overlap
/// in time, as a true path and its estimate do.
std::optional<std::string> script_of_paths(const InputFiles& inputs);

}  // namespace oscar::liaisons
