#pragma once

// The one exception that OSCAR throws for bad input or a failure outside it. Code that must tell errors apart
// looks at the `kind`, never at the message.

#include <exception>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"

namespace oscar::inline base {

class Error : public std::exception, public Diagnostic {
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
        not_run,      ///< `oscar check` reached something it cannot do, such as reading a pipe.
    };

    explicit Error(std::string what, Kind of_kind = Kind::plain)
        : Diagnostic(std::move(what)), kind(of_kind) {}

    // These hide the methods of `Diagnostic`, so that the result can still be thrown.
    Error at(Location where) &&;
    Error at(const SourceSpan& span) && { return std::move(*this).at(span.locate()); }
    Error in_file(std::string file) && { return std::move(*this).at(Location{.file = std::move(file)}); }
    Error hint(std::string text) &&;

    const char* what() const noexcept override { return message.c_str(); }
    using Diagnostic::report;
    /// This error, followed by the `others`.
    std::string report() const;

    Kind kind;
    std::string missing_path;          ///< The file that a `missing_file` error is about, as it was named.
    bool is_about_non_finite = false;  ///< A file has `nan` or `inf`, as when its simulation blew up.
    std::vector<Error> others;         ///< Found in the same pass over a script.
};

Error missing_file_error(std::string what, std::string path);
/// `what`, followed by the reason in `errno`.
Error system_error(const std::string& what);

}  // namespace oscar::inline base
