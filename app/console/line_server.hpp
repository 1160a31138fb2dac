#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <string>

#include "app/common/address.hpp"

namespace oscar {

/// One connection, as two buffers.
struct Caller {
    /// No more is read while it holds so much.
    static constexpr std::size_t most_received = 64 << 10;

    std::uint64_t number = 0;  ///< From 1.
    std::string received;
    std::string to_send;
    bool has_finished = false;  ///< It will send no more.
    bool is_to_close = false;   ///< Once all has been sent.
    bool is_gone = false;       ///< Setting it hangs up.
};

/// A socket and its connections. Nothing here ever waits, and nothing happens outside `exchange`.
class LineServer {
public:
    virtual ~LineServer() = default;
    /// Sends and receives what can be. Gives the callers that are new.
    virtual std::list<std::shared_ptr<Caller>> exchange() = 0;

    Address address;  ///< With its real port.
};

/// A Unix socket is for its owner alone, and is removed with the server.
std::unique_ptr<LineServer> open_line_server(const Address& address);

/// The other end. Gives a descriptor.
int connect_to(const Address& address);

}  // namespace oscar
