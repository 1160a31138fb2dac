#pragma once

// Decides which HTTP requests the studio answers, by their Host and Origin headers and the token in their
// path.

#include <string>
#include <string_view>

namespace oscar::app {

struct RequestGuard {
    std::string token;
    std::string listening_host;

    struct Verdict {
        int status = 200;
        std::string_view text;  ///< The reason for a refusal, or else the name that follows the token.
    };
    /// `origin` is empty if the request has none.
    Verdict check(std::string_view target, std::string_view host, std::string_view origin) const;
};

}  // namespace oscar::app
