#pragma once

// The program's version, and the text that --version prints.

#include <string>

namespace oscar::app {

/// As in "0.1.0".
const char* program_version();
/// The version, a line for each library that the program was built with, and the licence.
std::string version_report();

}  // namespace oscar::app
