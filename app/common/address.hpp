#pragma once

// Socket addresses and access tokens, for the console server and the studio.

#include <cstdint>
#include <string>
#include <string_view>

namespace oscar::app {

class Console;

/// Where a server listens: a Unix socket's path, or else a port.
struct Address {
    std::string path;
    std::string host = "127.0.0.1";
    std::uint16_t port = 0;  ///< 0 picks any free port.

    /// Parses `PORT`, `HOST:PORT` or a path. Anything else is a usage error.
    static Address parse(const std::string& text);
    std::string spelling() const;
    bool is_loopback() const;
    void warn_if_exposed(Console& console) const;
};

/// 128 random bits, in hexadecimal.
std::string random_token();
/// Compares in constant time.
bool token_matches(std::string_view given, std::string_view token);

}  // namespace oscar::app
