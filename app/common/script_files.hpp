#pragma once

// Reads, formats and rewrites the user's scripts.

#include <functional>
#include <memory>
#include <string>

#include "base/source.hpp"

namespace oscar::app {

/// The script that a command line names. `-` is standard input.
std::shared_ptr<const Source> read_script(const std::string& path);

/// Allows OSCAR to rewrite this script, and forbids any other output to replace it.
void claim_script(const std::string& path);

/// Replaces a file atomically, keeping its permissions. `confirm` is called just before the rename; if it
/// returns false, so does this, and the file is unchanged.
bool rewrite_file(const std::string& path, const std::string& bytes,
                  const std::function<bool()>& confirm = {});

/// Whether a file on the command line is a script rather than data.
bool is_script(const std::string& path);

/// The script as the formatter lays it out, with the line ends of the original.
std::string formatted(const std::shared_ptr<const Source>& source);

}  // namespace oscar::app
