#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/hash.hpp"

// What a run has read, for `--watch`. Nothing is noted until `start_noting_inputs`. Safe for many threads.

namespace oscar {

/// Forgets those so far. Files and folders that are `ignored` are neither inputs nor outputs.
void start_noting_inputs(const std::vector<std::string>& ignored);
/// It need not exist. It is also an input of `RunFiles`, whether noting has started or not.
void note_input(const std::string& path);
/// Something whose state is told by `probe`, such as the files that fit a pattern.
void note_input(const std::string& name, const std::function<Digest()>& probe);
/// A file or a folder that the run itself writes, and so is no input.
void note_output(const std::string& path);
bool has_written_output();
bool has_read_own_output();

/// The names of those that have changed since they were first noted, each with its present state.
std::vector<std::pair<std::string, Digest>> changed_inputs();

}  // namespace oscar
