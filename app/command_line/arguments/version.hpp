#pragma once

#include <string>

namespace oscar {

/// As in "0.1.0".
const char* program_version();
/// That, and then a line for each library that it was built with.
std::string version_report();

}  // namespace oscar
