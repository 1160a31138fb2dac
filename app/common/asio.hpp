#pragma once

// Boost 1.74's Asio forgets this.
#include <utility>
// Keep it first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "app/common/address.hpp"

namespace oscar {

namespace asio = boost::asio;
using SocketFault = boost::system::error_code;

/// Throws the fault of a name that is unknown.
inline asio::ip::tcp::endpoint endpoint_of(asio::io_context& context, const Address& address) {
    using Resolver = asio::ip::tcp::resolver;
    return *Resolver(context)
                .resolve(address.host, std::to_string(address.port), Resolver::numeric_service)
                .begin();
}

}  // namespace oscar
