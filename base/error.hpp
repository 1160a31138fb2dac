#pragma once

#include <exception>
#include <string>
#include <vector>

#include "base/source.hpp"

namespace oscar {

/// Anything that the user must be told about: what, where, how to mend it, and what led there.
class Error : public std::exception {
public:
    enum class Kind : std::uint8_t {
        plain,
        unknown_name,  ///< The name may still be made, so a binding can try again later.
        thrown,        ///< By a script's `throw`.
        unfinished,    ///< A syntax error that more text could mend.
        missing_file,
        usage,  ///< A wrong command line.
        // Scripts cannot catch the rest.
        interrupted,  ///< By a signal.
        halted,       ///< At the limit on steps, or at the scene that the prompt is going into.
        not_run,      ///< A check has come to what it cannot do, such as reading a pipe.
    };

    explicit Error(std::string what, Kind of_kind = Kind::plain) : message(std::move(what)), kind(of_kind) {}

    Error at(Location where) &&;
    Error at(const Place& place) && { return std::move(*this).at(place.locate()); }
    Error in_file(std::string file) && { return std::move(*this).at(Location{.file = std::move(file)}); }
    /// An empty hint is left out.
    Error hint(std::string text) &&;

    /// Adds a link to the chain that led here, innermost first.
    void passed_through(const std::string& what, const Location& where = {});

    const char* what() const noexcept override { return message.c_str(); }
    /// `file:line:column: error: what`, the source line, a caret, the hints and the chain.
    std::string report(const std::string& severity = "error") const;

    std::string message;
    Kind kind;
    Location location;
    std::vector<std::string> hints;
    std::vector<std::string> chain;
    std::vector<Error> others;  ///< Found in the same go, and reported after it.
};

/// `what`, followed by the reason in `errno`.
Error system_error(const std::string& what);

}  // namespace oscar
