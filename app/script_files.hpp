#pragma once

#include <memory>
#include <string>

#include "base/source.hpp"

namespace oscar {

/// The script that a command line names. `-` is standard input.
std::shared_ptr<const Source> read_script(const std::string& path);

/// Whether a file on the command line is to be run as a script. Data is not.
bool is_script(const std::string& path);

}  // namespace oscar
