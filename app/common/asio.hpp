#pragma once

// Boost.Asio, with the helpers that the console server and the web server share.

// Boost 1.74's Asio uses <utility> without including it.
#include <utility>
// Keep it first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "app/common/address.hpp"

namespace oscar::app {

namespace asio = boost::asio;
using SocketError = boost::system::error_code;

/// Resolves a TCP address. Throws Boost's system_error for an unknown host.
inline asio::ip::tcp::endpoint endpoint_of(asio::io_context& context, const Address& address) {
    using Resolver = asio::ip::tcp::resolver;
    return *Resolver(context)
                .resolve(address.host, std::to_string(address.port), Resolver::numeric_service)
                .begin();
}

}  // namespace oscar::app
