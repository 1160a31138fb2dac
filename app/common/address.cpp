#include "app/common/address.hpp"

#include <fmt/ranges.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "app/common/terminal.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace oscar::app {

Address Address::parse(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    const std::string_view digits = std::string_view(text).substr(colon + 1);  // npos + 1 is 0
    if (text.empty()) throw Error("an address is a path, PORT or HOST:PORT", Error::Kind::usage);
    if (text.find('/') != std::string::npos || digits.empty() || !std::ranges::all_of(digits, is_digit)) {
        if (text.size() < sizeof(sockaddr_un::sun_path)) return {.path = text};
        throw Error(
            fmt::format("a socket's path may have {} bytes at most", sizeof(sockaddr_un::sun_path) - 1),
            Error::Kind::usage);
    }
    Address address;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), address.port).ec != std::errc())
        throw Error(fmt::format("a port is a number up to 65535, not {}", digits), Error::Kind::usage);
    const std::string host = text.substr(0, colon == std::string::npos ? 0 : colon);
    if (!host.empty() && host != "localhost")
        address.host = host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
    return address;
}

std::string Address::spelling() const {
    if (!path.empty()) return path;
    return (host.find(':') != std::string::npos ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

bool Address::is_loopback() const {
    return (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos) ||
           host == "::1";
}

void Address::warn_if_exposed(Console& console) const {
    if (is_loopback()) return;
    console.print(Diagnostic("other machines can reach this port, and nothing on it is encrypted")
                      .report(Severity::warning));
}

std::string random_token() {
    std::array<unsigned char, 16> bits{};
    if (getentropy(bits.data(), bits.size()) != 0) throw system_error("cannot make a token");
    return fmt::format("{:02x}", fmt::join(bits, ""));
}

/// Compares in constant time, so that timing does not reveal how much of a guess was right.
bool token_matches(std::string_view given, std::string_view token) {
    if (given.size() != token.size()) return false;
    unsigned differences = 0;
    for (std::size_t i = 0; i < token.size(); ++i)
        differences |= static_cast<unsigned char>(given[i] ^ token[i]);
    return differences == 0;
}

}  // namespace oscar::app
