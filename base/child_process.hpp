#pragma once

#include <string>
#include <vector>

namespace oscar {

struct ChildResult {
    int status = 0;  ///< As a shell reports it: 128 + N for signal N.
    std::string output;
};

/// Runs a program in `folder` to its end and collects its standard output. It shares our standard error,
/// and its standard input is empty.
ChildResult run_child(std::vector<std::string> arguments, const std::string& folder);

}  // namespace oscar
