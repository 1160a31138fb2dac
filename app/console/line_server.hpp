#pragma once

// A non-blocking server on a TCP or Unix socket, which the caller polls. It has no thread of its own.

#include <cstdint>
#include <list>
#include <memory>
#include <string>

#include "app/common/address.hpp"

namespace oscar::app {

/// One connection, seen as an input and an output buffer.
struct Peer {
    /// Reading pauses while `received` holds this many bytes.
    static constexpr std::size_t max_received = 64 << 10;

    std::uint64_t number = 0;  ///< Connections are numbered from 1.
    std::string received;
    std::string to_send;
    bool is_input_ended = false;  ///< The peer will send no more.
    bool should_close = false;    ///< Close once `to_send` is empty.
    bool is_closed = false;       ///< The connection is dead. Set this to disconnect.
};

/// A listening socket and its connections. No call blocks, and all I/O happens in `exchange`.
class LineServer {
public:
    virtual ~LineServer() = default;
    /// Sends and receives whatever is ready, and returns the newly accepted peers.
    virtual std::list<std::shared_ptr<Peer>> exchange() = 0;

    Address address;  ///< Holds the port that was actually bound.
};

/// A Unix socket is accessible to its owner only, and is removed with the server.
std::unique_ptr<LineServer> open_line_server(const Address& address);

/// Connects to such a server, and returns the socket's descriptor.
int connect_to(const Address& address);

}  // namespace oscar::app
