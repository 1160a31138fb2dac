#pragma once

#include <memory>
#include <string>

#include "base/source.hpp"

namespace oscar {

/// The script that a command line names. `-` is standard input.
std::shared_ptr<const Source> read_script(const std::string& path);

}  // namespace oscar
