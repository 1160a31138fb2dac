#include "app/console/line_server.hpp"

#include "app/common/asio.hpp"
// After the above.
#include <fcntl.h>
#include <sys/stat.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/exit_cleanup.hpp"

namespace oscar::app {

namespace {

using Protocol = asio::generic::stream_protocol;

Protocol::endpoint generic_endpoint(asio::io_context& context, const Address& address) {
    if (address.path.empty()) return endpoint_of(context, address);
    return asio::local::stream_protocol::endpoint(address.path);
}

struct Connection : Peer {
    explicit Connection(Protocol::socket opened) : socket(std::move(opened)) {}

    Protocol::socket socket;
    std::array<char, 4096> buffer{};
    bool is_reading = false;
    std::optional<std::chrono::steady_clock::time_point> closes_at;
};

class Server final : public LineServer {
public:
    explicit Server(const Address& wanted) {
        address = wanted;
        const Protocol::endpoint endpoint = generic_endpoint(context_, address);
        if (!address.path.empty()) remove_dead_socket(endpoint);
        acceptor_.open(endpoint.protocol());
        fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
        acceptor_.set_option(asio::socket_base::reuse_address(true));
        // Linux gives the file the socket's mode, so there is no moment at which others could open it.
        fchmod(acceptor_.native_handle(), S_IRUSR | S_IWUSR);
        acceptor_.bind(endpoint);
        if (!address.path.empty()) leftover_.emplace(address.path);
        acceptor_.listen();
        // The port is at the same offset in IPv4 and IPv6 addresses.
        if (address.path.empty())
            address.port =
                ntohs(reinterpret_cast<const sockaddr_in*>(acceptor_.local_endpoint().data())->sin_port);
    }
    ~Server() override {
        std::error_code missing;
        if (leftover_ && std::filesystem::is_socket(address.path, missing)) unlink(address.path.c_str());
    }

    std::list<std::shared_ptr<Peer>> exchange() override {
        if (!is_accepting_) accept();
        for (const auto& connection : connections_) {
            write(*connection);
            read(connection);
        }
        connections_.remove_if([](const auto& connection) { return connection->is_closed; });
        context_.restart();
        // Bounded, since a flood would keep it going.
        for (std::size_t handlers_left = 2 * connections_.size() + 64;
             handlers_left > 0 && context_.poll_one() > 0;)
            --handlers_left;
        return std::exchange(new_peers_, {});
    }

private:
    void remove_dead_socket(const Protocol::endpoint& endpoint) {
        std::error_code missing;
        if (!std::filesystem::is_socket(std::filesystem::symlink_status(address.path, missing))) return;
        SocketError error;
        if (Protocol::socket(context_).connect(endpoint, error) == asio::error::connection_refused)
            unlink(address.path.c_str());
    }

    void accept() {
        is_accepting_ = true;
        acceptor_.async_accept([this](const SocketError& error, Protocol::socket socket) {
            is_accepting_ = false;
            if (error) return;
            fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
            SocketError option_error;
            if (address.path.empty() && socket.set_option(asio::ip::tcp::no_delay(true), option_error))
                return;
            if (socket.non_blocking(true, option_error)) return;
            const auto& connection =
                connections_.emplace_back(std::make_shared<Connection>(std::move(socket)));
            connection->number = ++accepted_;
            new_peers_.push_back(connection);
            read(connection);
            accept();
        });
    }

    static void read(const std::shared_ptr<Connection>& connection) {
        Connection& one = *connection;
        if (one.is_reading || one.is_input_ended || one.is_closed ||
            one.received.size() >= Peer::max_received)
            return;
        one.is_reading = true;
        one.socket.async_read_some(asio::buffer(one.buffer),
                                   [connection](const SocketError& error, std::size_t count) {
                                       connection->is_reading = false;
                                       connection->received.append(connection->buffer.data(), count);
                                       if (error) connection->is_input_ended = true;
                                       if (count == connection->buffer.size()) read(connection);
                                   });
    }

    static void write(Connection& one) {
        SocketError error;
        if (!one.to_send.empty() && !one.is_closed)
            one.to_send.erase(0, one.socket.write_some(asio::buffer(one.to_send), error));
        if (error && error != asio::error::would_block) one.is_closed = true;
        if (one.should_close && one.to_send.empty() && !one.is_closed) {
            // Closing with unread bytes would reset the connection, and lose the last answer.
            const auto now = std::chrono::steady_clock::now();
            if (!one.closes_at) std::ignore = one.socket.shutdown(Protocol::socket::shutdown_send, error);
            one.closes_at = one.closes_at.value_or(now + std::chrono::seconds(2));
            one.received.clear();
            one.is_closed = one.is_input_ended || now > *one.closes_at;
        }
        if (one.is_closed) std::ignore = one.socket.close(error);
    }

    asio::io_context context_{1};
    asio::basic_socket_acceptor<Protocol> acceptor_{context_};
    std::optional<CleanupPath> leftover_;
    std::list<std::shared_ptr<Connection>> connections_;
    std::list<std::shared_ptr<Peer>> new_peers_;
    std::uint64_t accepted_ = 0;
    bool is_accepting_ = false;
};

}  // namespace

std::unique_ptr<LineServer> open_line_server(const Address& address) {
    try {
        return std::make_unique<Server>(address);
    } catch (const boost::system::system_error& error) {
        throw Error("cannot listen on " + address.spelling() + ": " + error.code().message());
    }
}

int connect_to(const Address& address) {
    try {
        asio::io_context context;
        Protocol::socket socket(context);
        socket.connect(generic_endpoint(context, address));
        return socket.release();
    } catch (const boost::system::system_error& error) {
        throw Error("cannot connect to " + address.spelling() + ": " + error.code().message())
            .hint("a film takes consoles while it runs with --listen");
    }
}

}  // namespace oscar::app
