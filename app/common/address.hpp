#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace oscar {

/// Where a server listens: a Unix socket's path, or else a port.
struct Address {
    std::string path;
    std::string host = "127.0.0.1";
    std::uint16_t port = 0;  ///< With 0, any that is free.

    /// `PORT`, `HOST:PORT` or a path. A usage error if it is none.
    static Address parse(const std::string& text);
    std::string spelling() const;
    bool is_loopback() const;
};

/// 128 random bits, in hexadecimal.
std::string random_token();
/// It takes as long however much of it is right.
bool is_token(std::string_view given, std::string_view token);

}  // namespace oscar
