#pragma once

#include <memory>
#include <vector>

#include "base/error.hpp"

namespace oscar {

class Director;

struct Findings {
    std::vector<Error> errors;
    std::vector<Diagnostic> doubts;  ///< Wrong, unless the script computes a name or a command makes a file.
};

/// Reads a whole script with its includes and action strings, whether they would run or not, for names,
/// selectors, calls, plain values and files that cannot be right. `director` has run as much of it as it
/// could, and `failure` is what stopped it, if anything. What stands in a `try` is left to its `catch`.
Findings proofread(Director& director, const std::shared_ptr<const Source>& script, const Error* failure);

}  // namespace oscar
