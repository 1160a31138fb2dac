#pragma once

// Numbered series of files, such as `run_*.dump`: expanding patterns, and ordering names by their numbers.

#include <optional>
#include <string>
#include <vector>

namespace oscar::formats {

/// Whether the path contains a `*` and no file has exactly that name.
bool is_pattern(const std::string& path);

/// The files that match a pattern, in numerical order. A `*` matches a number, such as `10` or `5e-05`; if no
/// file matches that way, it matches any text.
std::vector<std::string> files_matching(const std::string& pattern);

/// Replaces each pattern by its files. Throws if a pattern matches nothing.
std::vector<std::string> expand_patterns(const std::vector<std::string>& paths);

/// If the names differ in exactly one number, that number for each name.
std::optional<std::vector<double>> numbers_in_names(const std::vector<std::string>& paths);

/// Whether the names differ in their numbers only.
bool are_one_series(const std::vector<std::string>& paths);

/// Sorts names so that their numbers ascend.
void sort_by_numbers(std::vector<std::string>& paths);

/// A pattern such as `run_*.dump` that matches exactly these files, if there is one.
std::optional<std::string> pattern_for(const std::vector<std::string>& paths);

}  // namespace oscar::formats
