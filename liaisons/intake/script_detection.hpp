#pragma once

// Tells scripts from data. A script may have any name, so where its look is not enough, the parser is tried
// on it.

#include <string>

namespace oscar {

/// Whether it is to be run. So is one that cannot be opened, unless it has the name of compressed data.
bool is_script_file(const std::string& path);

/// An error that says what the file is, if it is no script. A file that cannot be opened passes.
void refuse_non_script(const std::string& path);

}  // namespace oscar
