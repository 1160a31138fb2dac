#pragma once

// The static pass of `oscar check`, which finds errors in code that has not run.

#include <memory>
#include <vector>

#include "base/error.hpp"

namespace oscar::inline director {

class Director;

struct CheckResults {
    std::vector<Error> errors;
    std::vector<Diagnostic>
        warnings;  ///< Errors, unless the script computes a name or a command makes a file.
};

/// Checks the names, selectors, calls, literal values and files of a whole script, with its includes and
/// action strings. `director` has run as much of it as it could, and `failure` is what stopped it, if
/// anything. Errors inside a `try` are left to its `catch`.
CheckResults check_statically(Director& director, const std::shared_ptr<const Source>& script,
                              const Error* failure);

}  // namespace oscar::inline director
