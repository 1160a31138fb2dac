#include "app/studio/web_server.hpp"

#include "app/common/asio.hpp"
// After the above.
#include <fcntl.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <list>
#include <map>
#include <thread>

#include "app/studio/request_guard.hpp"
#include "base/error.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;
namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = asio::ip::tcp;

constexpr std::size_t max_header_bytes = 16 << 10;
constexpr std::size_t max_message_bytes = 64 << 10;
constexpr std::size_t max_http_connections = 64;
constexpr std::size_t max_pages = 16;
constexpr auto request_timeout = 10s;

const char* content_type_of(std::string_view name) {
    if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
    if (name.ends_with(".css")) return "text/css; charset=utf-8";
    return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

struct OutgoingMessage {
    std::string topic;
    std::string bytes;
    bool is_binary = false;
};
using OutgoingMessagePtr = std::shared_ptr<const OutgoingMessage>;

/// A page's WebSocket.
class Page : public std::enable_shared_from_this<Page> {
public:
    Page(Tcp::socket socket, const WebServer::Site& site) : stream_(std::move(socket)), site_(site) {}

    void open(const http::request<http::empty_body>& request) {
        stream_.set_option(beast::websocket::stream_base::timeout{request_timeout, 120s, true});
        stream_.read_message_max(max_message_bytes);
        stream_.auto_fragment(false);
        stream_.async_accept(request, [self = shared_from_this()](const SocketError& error) {
            if (error) return;
            self->read();
            self->write();
        });
    }

    void send(const OutgoingMessagePtr& outgoing) {
        std::erase_if(waiting_,
                      [&](const OutgoingMessagePtr& older) { return older->topic == outgoing->topic; });
        waiting_.push_back(outgoing);
        if (is_idle_) write();
    }

private:
    void read() {
        stream_.async_read(buffer_, [self = shared_from_this()](const SocketError& error, std::size_t) {
            if (error) return;
            self->site_.on_message(beast::buffers_to_string(self->buffer_.data()));
            self->buffer_.clear();
            self->read();
        });
    }

    void write() {
        is_idle_ = waiting_.empty();
        if (is_idle_) return;
        const OutgoingMessagePtr outgoing = waiting_.front();
        waiting_.pop_front();
        stream_.binary(outgoing->is_binary);
        stream_.async_write(asio::buffer(outgoing->bytes),
                            [self = shared_from_this(), outgoing](const SocketError& error, std::size_t) {
                                if (!error) self->write();
                            });
    }

    beast::websocket::stream<Tcp::socket, false> stream_;
    const WebServer::Site& site_;
    beast::flat_buffer buffer_;
    std::deque<OutgoingMessagePtr> waiting_;
    bool is_idle_ = false;
};

/// An HTTP connection, which gets one response or is upgraded to a WebSocket.
struct HttpExchange {
    explicit HttpExchange(Tcp::socket opened) : socket(std::move(opened)), deadline(socket.get_executor()) {}
    void close() {
        SocketError ignored;
        std::ignore = socket.close(ignored);
    }

    Tcp::socket socket;
    asio::steady_timer deadline;
    beast::flat_buffer buffer{2 * max_header_bytes};
    http::request_parser<http::empty_body> parser;
    http::response<http::string_body> response;
};
using HttpExchangePtr = std::shared_ptr<HttpExchange>;

class Server final : public WebServer {
public:
    Server(Address address, Site site) : site_(std::move(site)), guard_{random_token(), address.host} {
        const Tcp::endpoint endpoint = endpoint_of(context_, address);
        acceptor_.open(endpoint.protocol());
        fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
        acceptor_.set_option(asio::socket_base::reuse_address(true));
        acceptor_.bind(endpoint);
        acceptor_.listen();
        address.port = acceptor_.local_endpoint().port();
        if (endpoint.address().is_unspecified()) address.host = "127.0.0.1";
        url = "http://" + address.spelling() + "/" + guard_.token + "/";
        accept();
        thread_ = std::thread([this] { context_.run(); });
    }
    ~Server() override {
        context_.stop();
        thread_.join();
    }

    void publish(std::string topic, std::string message, bool is_binary) override {
        asio::post(context_, [this, outgoing = std::make_shared<const OutgoingMessage>(
                                        OutgoingMessage{std::move(topic), std::move(message), is_binary})] {
            OutgoingMessagePtr& last = last_[outgoing->topic];
            if (last && last->bytes == outgoing->bytes) return;
            last = outgoing;
            for (const std::weak_ptr<Page>& one : pages_) {
                if (const std::shared_ptr<Page> page = one.lock()) page->send(outgoing);
            }
        });
    }

private:
    void accept() {
        acceptor_.async_accept([this](const SocketError& error, Tcp::socket socket) {
            if (!error) receive(std::make_shared<HttpExchange>(std::move(socket)));
            accept();
        });
    }

    void receive(const HttpExchangePtr& exchange) {
        fcntl(exchange->socket.native_handle(), F_SETFD, FD_CLOEXEC);
        SocketError ignored;
        std::ignore = exchange->socket.set_option(Tcp::no_delay(true), ignored);
        // Drop the oldest connection when full, so that idle ones cannot keep others out.
        exchanges_.remove_if([](const auto& one) { return one.expired(); });
        if (exchanges_.size() >= max_http_connections) {
            exchanges_.front().lock()->close();
            exchanges_.pop_front();
        }
        exchanges_.push_back(exchange);
        exchange->deadline.expires_after(request_timeout);
        exchange->deadline.async_wait([weak = std::weak_ptr(exchange)](const SocketError&) {
            if (const HttpExchangePtr late = weak.lock()) late->close();
        });
        exchange->parser.header_limit(max_header_bytes);
        http::async_read_header(
            exchange->socket, exchange->buffer, exchange->parser,
            [this, exchange](const SocketError& error, std::size_t) {
                if (error == http::error::header_limit || error == http::error::buffer_overflow)
                    return respond(exchange, 431, "The request is too long.");
                if (error == http::error::body_limit || (!error && !exchange->parser.is_done()))
                    return respond(exchange, 413, "A request may have no body.");
                if (error) {
                    respond(exchange, 400, "That is no HTTP request.");
                } else {
                    route(exchange);
                }
            });
    }

    void route(const HttpExchangePtr& exchange) {
        const http::request<http::empty_body>& request = exchange->parser.get();
        const auto view = [](beast::string_view text) { return std::string_view(text.data(), text.size()); };
        const auto [status, text] = guard_.check(view(request.target()), view(request[http::field::host]),
                                                 view(request[http::field::origin]));
        if (status != 200) return respond(exchange, status, text);
        if (request.method() != http::verb::get) return respond(exchange, 405, "The studio takes only GET.");
        if (text == "socket" && beast::websocket::is_upgrade(request)) return upgrade(exchange);
        const std::optional<std::string_view> file = site_.file(text);
        if (file) {
            respond(exchange, 200, *file, content_type_of(text));
        } else {
            respond(exchange, 404, "The studio has no such page.");
        }
    }

    void upgrade(const HttpExchangePtr& exchange) {
        pages_.remove_if([](const auto& one) { return one.expired(); });
        if (pages_.size() >= max_pages) return respond(exchange, 503, "Too many pages are open.");
        const auto page = std::make_shared<Page>(std::move(exchange->socket), site_);
        for (const auto& [topic, outgoing] : last_) page->send(outgoing);
        pages_.push_back(page);
        page->open(exchange->parser.get());
    }

    static void respond(const HttpExchangePtr& exchange, int status, std::string_view body,
                        const char* type = "text/plain; charset=utf-8") {
        http::response<http::string_body>& response = exchange->response;
        response.result(status);
        response.set(http::field::content_type, type);
        response.set(http::field::cache_control, "no-store");
        response.set("Content-Security-Policy",
                     "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
        response.set("Referrer-Policy", "no-referrer");
        response.set("X-Content-Type-Options", "nosniff");
        response.keep_alive(false);
        response.body() = body;
        response.prepare_payload();
        http::async_write(exchange->socket, response, [exchange](SocketError error, std::size_t) {
            if (!exchange->socket.shutdown(Tcp::socket::shutdown_send, error)) drain(exchange);
        });
    }

    /// Closing with unread bytes would reset the connection, and lose the answer.
    static void drain(const HttpExchangePtr& exchange) {
        exchange->buffer.clear();
        exchange->socket.async_read_some(exchange->buffer.prepare(max_header_bytes),
                                         [exchange](const SocketError& error, std::size_t) {
                                             if (!error) drain(exchange);
                                         });
    }

    Site site_;
    RequestGuard guard_;
    asio::io_context context_{1};
    Tcp::acceptor acceptor_{context_};
    std::list<std::weak_ptr<HttpExchange>> exchanges_;
    std::list<std::weak_ptr<Page>> pages_;
    std::map<std::string, OutgoingMessagePtr> last_;
    std::thread thread_;
};

}  // namespace

std::unique_ptr<WebServer> open_web_server(const Address& address, WebServer::Site site) {
    try {
        return std::make_unique<Server>(address, std::move(site));
    } catch (const boost::system::system_error& error) {
        throw Error("cannot listen on " + address.spelling() + ": " + error.code().message());
    }
}

}  // namespace oscar::app
