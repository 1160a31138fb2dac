#include "base/error.hpp"

#include <cerrno>
#include <system_error>

namespace oscar::inline base {

Error Error::at(Location where) && {
    location = std::move(where);
    return std::move(*this);
}

Error Error::hint(std::string text) && {
    if (!text.empty()) hints.push_back(std::move(text));
    return std::move(*this);
}

std::string Error::report() const {
    std::string text = Diagnostic::report(Severity::error);
    for (const Error& other : others) text += other.report();
    return text;
}

Error missing_file_error(std::string what, std::string path) {
    Error error(std::move(what), Error::Kind::missing_file);
    error.missing_path = std::move(path);
    return error;
}

Error system_error(const std::string& what) {
    const int reason = errno;
    return Error(what + ": " + std::generic_category().message(reason));
}

}  // namespace oscar::inline base
