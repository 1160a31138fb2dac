#pragma once

// Reads, formats and rewrites the user's scripts.

#include <functional>
#include <memory>
#include <string>

#include "base/source.hpp"

namespace oscar {

/// The script that a command line names. `-` is standard input.
std::shared_ptr<const Source> read_script(const std::string& path);

/// OSCAR may then edit this script, and no other output may replace it.
void claim_script(const std::string& path);

/// Replaces a file whole, and keeps its permissions. It is left alone if `may_go_on`, asked at the last
/// moment, says no.
bool rewrite_file(const std::string& path, const std::string& bytes,
                  const std::function<bool()>& may_go_on = {});

/// Whether a file on the command line is to be run as a script. Data is not.
bool is_script(const std::string& path);

/// The script as the formatter lays it out, with the line ends of the original.
std::string formatted(const std::shared_ptr<const Source>& source);

}  // namespace oscar
