#pragma once

// What the user is told about a script or a file: what happened, where, and how to mend it. A warning or a
// note is a plain `Diagnostic`, given to `Notices`. One that stops the work is thrown as an `Error`.

#include <string>
#include <vector>

#include "base/source.hpp"

namespace oscar::inline base {

enum class Severity : std::uint8_t {
    error,
    warning,  ///< Something is probably wrong, but the work goes on.
    note,     ///< OSCAR did something that the user did not ask for.
};

struct Diagnostic {
    explicit Diagnostic(std::string what) : message(std::move(what)) {}

    Diagnostic at(Location where) &&;
    Diagnostic at(const SourceSpan& span) && { return std::move(*this).at(span.locate()); }
    Diagnostic in_file(std::string file) && { return std::move(*this).at(Location{.file = std::move(file)}); }
    /// An empty hint is left out.
    Diagnostic hint(std::string text) &&;

    /// For a caller that catches an error, and knows less exactly than its thrower where the fault is.
    void locate_if_unknown(Location where) {
        if (!location.known()) location = std::move(where);
    }
    /// Adds a line to the chain of calls that led here, innermost first.
    void add_context(const std::string& what, const Location& where = {});

    /// `file:line:column: severity: what`, the source line, a caret, the hints and the chain.
    std::string report(Severity severity) const;

    std::string message;
    Location location;
    std::vector<std::string> hints;
    std::vector<std::string> chain;
};

}  // namespace oscar::inline base
