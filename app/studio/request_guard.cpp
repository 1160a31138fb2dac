#include "app/studio/request_guard.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>

#include "app/common/address.hpp"
#include "base/text.hpp"

namespace oscar::app {

namespace {

/// Guards against DNS rebinding, where a foreign page points its own name here. The port is ignored, since a
/// tunnel may change it.
bool is_own_host(std::string_view header, const std::string& listening_host) {
    const bool has_brackets = header.starts_with('[');
    const std::string name = lower_case(has_brackets ? header.substr(1, header.find(']') - 1)
                                                     : header.substr(0, header.find(':')));
    if (name == "localhost" || name == "127.0.0.1" || name == "::1" || name == lower_case(listening_host))
        return true;
    if (Address{.host = listening_host}.is_loopback()) return false;
    std::array<char, 256> own{};
    in6_addr number{};
    return inet_pton(has_brackets ? AF_INET6 : AF_INET, name.c_str(), &number) == 1 ||
           (gethostname(own.data(), own.size() - 1) == 0 && name == lower_case(own.data()));
}

}  // namespace

RequestGuard::Verdict RequestGuard::check(std::string_view target, std::string_view host,
                                          std::string_view origin) const {
    constexpr int forbidden = 403;
    if (!is_own_host(host, listening_host))
        return {forbidden, "The studio does not answer to this host name."};
    if (!origin.empty() && lower_case(origin) != "http://" + lower_case(host))
        return {forbidden, "The studio does not answer other pages."};
    // The token is in the path, because a browser would send a cookie to every other port of this machine
    // too.
    target = target.substr(0, target.find('?'));
    const std::size_t end = token.size() + 1;
    if (target.size() <= end || target[0] != '/' || target[end] != '/' ||
        !token_matches(target.substr(1, token.size()), token))
        return {forbidden, "Open the whole address that `oscar studio` has printed, with its token."};
    return {.text = target.substr(end + 1)};
}

}  // namespace oscar::app
