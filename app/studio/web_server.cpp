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

#include "app/studio/admission.hpp"
#include "base/error.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;
namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = asio::ip::tcp;

constexpr std::size_t largest_header = 16 << 10;
constexpr std::size_t largest_message = 64 << 10;
constexpr std::size_t most_strangers = 64;
constexpr std::size_t most_pages = 16;
constexpr auto time_for_request = 10s;

const char* type_of(std::string_view name) {
    if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
    if (name.ends_with(".css")) return "text/css; charset=utf-8";
    return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

struct Post {
    std::string topic;
    std::string bytes;
    bool is_binary = false;
};
using PostPtr = std::shared_ptr<const Post>;

/// A page's WebSocket.
class Page : public std::enable_shared_from_this<Page> {
public:
    Page(Tcp::socket socket, const WebServer::Site& site) : stream_(std::move(socket)), site_(site) {}

    void open(const http::request<http::empty_body>& request) {
        stream_.set_option(beast::websocket::stream_base::timeout{time_for_request, 120s, true});
        stream_.read_message_max(largest_message);
        stream_.auto_fragment(false);
        stream_.async_accept(request, [self = shared_from_this()](const SocketFault& fault) {
            if (fault) return;
            self->read();
            self->write();
        });
    }

    void send(const PostPtr& post) {
        std::erase_if(waiting_, [&](const PostPtr& older) { return older->topic == post->topic; });
        waiting_.push_back(post);
        if (is_idle_) write();
    }

private:
    void read() {
        stream_.async_read(buffer_, [self = shared_from_this()](const SocketFault& fault, std::size_t) {
            if (fault) return;
            self->site_.on_message(beast::buffers_to_string(self->buffer_.data()));
            self->buffer_.clear();
            self->read();
        });
    }

    void write() {
        is_idle_ = waiting_.empty();
        if (is_idle_) return;
        const PostPtr post = waiting_.front();
        waiting_.pop_front();
        stream_.binary(post->is_binary);
        stream_.async_write(asio::buffer(post->bytes),
                            [self = shared_from_this(), post](const SocketFault& fault, std::size_t) {
                                if (!fault) self->write();
                            });
    }

    beast::websocket::stream<Tcp::socket, false> stream_;
    const WebServer::Site& site_;
    beast::flat_buffer buffer_;
    std::deque<PostPtr> waiting_;
    bool is_idle_ = false;
};

/// An HTTP connection, which gets one response or is upgraded to a WebSocket.
struct Visit {
    explicit Visit(Tcp::socket opened) : socket(std::move(opened)), deadline(socket.get_executor()) {}
    void hang_up() {
        SocketFault ignored;
        std::ignore = socket.close(ignored);
    }

    Tcp::socket socket;
    asio::steady_timer deadline;
    beast::flat_buffer buffer{2 * largest_header};
    http::request_parser<http::empty_body> parser;
    http::response<http::string_body> response;
};
using VisitPtr = std::shared_ptr<Visit>;

class Server final : public WebServer {
public:
    Server(Address address, Site site) : site_(std::move(site)), admission_{random_token(), address.host} {
        const Tcp::endpoint endpoint = endpoint_of(context_, address);
        acceptor_.open(endpoint.protocol());
        fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
        acceptor_.set_option(asio::socket_base::reuse_address(true));
        acceptor_.bind(endpoint);
        acceptor_.listen();
        address.port = acceptor_.local_endpoint().port();
        if (endpoint.address().is_unspecified()) address.host = "127.0.0.1";
        url = "http://" + address.spelling() + "/" + admission_.token + "/";
        accept();
        thread_ = std::thread([this] { context_.run(); });
    }
    ~Server() override {
        context_.stop();
        thread_.join();
    }

    void publish(std::string topic, std::string message, bool is_binary) override {
        asio::post(context_, [this, post = std::make_shared<const Post>(
                                        Post{std::move(topic), std::move(message), is_binary})] {
            PostPtr& last = last_[post->topic];
            if (last && last->bytes == post->bytes) return;
            last = post;
            for (const std::weak_ptr<Page>& one : pages_) {
                if (const std::shared_ptr<Page> page = one.lock()) page->send(post);
            }
        });
    }

private:
    void accept() {
        acceptor_.async_accept([this](const SocketFault& fault, Tcp::socket socket) {
            if (!fault) receive(std::make_shared<Visit>(std::move(socket)));
            accept();
        });
    }

    void receive(const VisitPtr& visit) {
        fcntl(visit->socket.native_handle(), F_SETFD, FD_CLOEXEC);
        SocketFault ignored;
        std::ignore = visit->socket.set_option(Tcp::no_delay(true), ignored);
        // Drop the oldest connection when full, so that idle ones cannot keep others out.
        visits_.remove_if([](const auto& one) { return one.expired(); });
        if (visits_.size() >= most_strangers) {
            visits_.front().lock()->hang_up();
            visits_.pop_front();
        }
        visits_.push_back(visit);
        visit->deadline.expires_after(time_for_request);
        visit->deadline.async_wait([weak = std::weak_ptr(visit)](const SocketFault&) {
            if (const VisitPtr late = weak.lock()) late->hang_up();
        });
        visit->parser.header_limit(largest_header);
        http::async_read_header(
            visit->socket, visit->buffer, visit->parser,
            [this, visit](const SocketFault& fault, std::size_t) {
                if (fault == http::error::header_limit || fault == http::error::buffer_overflow)
                    return answer(visit, 431, "The request is too long.");
                if (fault == http::error::body_limit || (!fault && !visit->parser.is_done()))
                    return answer(visit, 413, "A request may have no body.");
                if (fault) {
                    answer(visit, 400, "That is no HTTP request.");
                } else {
                    route(visit);
                }
            });
    }

    void route(const VisitPtr& visit) {
        const http::request<http::empty_body>& request = visit->parser.get();
        const auto view = [](beast::string_view text) { return std::string_view(text.data(), text.size()); };
        const auto [status, text] = admission_.judge(view(request.target()), view(request[http::field::host]),
                                                     view(request[http::field::origin]));
        if (status != 200) return answer(visit, status, text);
        if (request.method() != http::verb::get) return answer(visit, 405, "The studio takes only GET.");
        if (text == "socket" && beast::websocket::is_upgrade(request)) return upgrade(visit);
        const std::optional<std::string_view> file = site_.file(text);
        if (file) {
            answer(visit, 200, *file, type_of(text));
        } else {
            answer(visit, 404, "The studio has no such page.");
        }
    }

    void upgrade(const VisitPtr& visit) {
        pages_.remove_if([](const auto& one) { return one.expired(); });
        if (pages_.size() >= most_pages) return answer(visit, 503, "Too many pages are open.");
        const auto page = std::make_shared<Page>(std::move(visit->socket), site_);
        for (const auto& [topic, post] : last_) page->send(post);
        pages_.push_back(page);
        page->open(visit->parser.get());
    }

    static void answer(const VisitPtr& visit, int status, std::string_view body,
                       const char* type = "text/plain; charset=utf-8") {
        http::response<http::string_body>& response = visit->response;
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
        http::async_write(visit->socket, response, [visit](SocketFault fault, std::size_t) {
            if (!visit->socket.shutdown(Tcp::socket::shutdown_send, fault)) drain(visit);
        });
    }

    /// Closing with unread bytes would reset the connection, and lose the answer.
    static void drain(const VisitPtr& visit) {
        visit->buffer.clear();
        visit->socket.async_read_some(visit->buffer.prepare(largest_header),
                                      [visit](const SocketFault& fault, std::size_t) {
                                          if (!fault) drain(visit);
                                      });
    }

    Site site_;
    Admission admission_;
    asio::io_context context_{1};
    Tcp::acceptor acceptor_{context_};
    std::list<std::weak_ptr<Visit>> visits_;
    std::list<std::weak_ptr<Page>> pages_;
    std::map<std::string, PostPtr> last_;
    std::thread thread_;
};

}  // namespace

std::unique_ptr<WebServer> open_web_server(const Address& address, WebServer::Site site) {
    try {
        return std::make_unique<Server>(address, std::move(site));
    } catch (const boost::system::system_error& fault) {
        throw Error("cannot listen on " + address.spelling() + ": " + fault.code().message());
    }
}

}  // namespace oscar
