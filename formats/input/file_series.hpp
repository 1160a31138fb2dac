#pragma once

#include <optional>
#include <string>
#include <vector>

namespace oscar {

/// Whether the name holds a `*` and no file has just that name.
bool is_pattern(const std::string& path);

/// The files that a pattern stands for, in the order of their numbers. A `*` stands for a number, such as
/// `10` or `5e-05`; if that fits no file, for any text.
std::vector<std::string> files_matching(const std::string& pattern);

/// Puts each pattern's files in its place. An error if it has none.
std::vector<std::string> expand_patterns(const std::vector<std::string>& paths);

/// If the names differ in one number and nothing else, that number for each.
std::optional<std::vector<double>> numbers_in_names(const std::vector<std::string>& paths);

/// Whether the names differ in their numbers only.
bool are_one_series(const std::vector<std::string>& paths);

/// Sorts names so that their numbers ascend.
void sort_by_numbers(std::vector<std::string>& paths);

/// `run_*.dump`, if that stands for just these files.
std::optional<std::string> pattern_for(const std::vector<std::string>& paths);

}  // namespace oscar
