#pragma once

// Tells scripts from data. A script may have any name, so where the file's kind is unclear, it is parsed.

#include <string>

namespace oscar::liaisons {

/// Whether the file should be run as a script. One that cannot be opened counts as a script, unless it has
/// the name of compressed data.
bool is_script_file(const std::string& path);

/// Throws an error that says what the file is, unless it is a script or cannot be opened.
void refuse_non_script(const std::string& path);

}  // namespace oscar::liaisons
