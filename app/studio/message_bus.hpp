#pragma once

// The studio's link to its browser pages: a queue of their requests, and topics that are published to them.
// It owns the web server, and is safe to use from any thread.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "app/common/json.hpp"
#include "app/studio/web_server.hpp"
#include "base/error.hpp"

namespace oscar::app {

class MessageBus {
public:
    /// With no address, listens on the default port, or on any free one if that is taken.
    explicit MessageBus(const std::optional<Address>& address);

    const std::string& url() const { return server_->url; }

    /// The next request, if `accepts` its kind. Drag updates that a later one supersedes are skipped.
    std::optional<Json> take(const std::function<bool(const std::string& kind)>& accepts);
    /// Blocks until there is a request that `take` has not yet seen, or the time is up.
    void wait(std::chrono::milliseconds timeout);

    void publish(const std::string& topic, Json content);
    void publish_raw(const std::string& topic, std::string message, bool is_binary = false);
    /// Adds a line for `send_log` to publish. `kind` is "typed", "printed", "note" or "error".
    void log(const char* kind, const std::string& text);
    void send_log();
    /// Shows a message briefly over the picture, and logs it.
    void announce(const char* kind, const std::string& text);
    void announce(const Error& error);

    /// Set by a "stop" request, which bypasses the queue because the running script blocks that.
    std::atomic<bool> wants_stop = false;

private:
    void receive(const std::string& message);

    std::mutex mutex_;
    std::condition_variable request_arrived_;
    std::deque<Json> requests_;
    bool has_new_request_ = false;
    std::deque<Json> log_;
    std::uint64_t lines_logged_ = 0;
    std::uint64_t lines_sent_ = 0;
    std::atomic<std::uint64_t> announcements_ = 0;
    std::unique_ptr<WebServer> server_;
};

/// A file of the page, or nothing. Defined in the source that CMake generates from app/studio/page/.
std::optional<std::string_view> page_file(std::string_view name);

}  // namespace oscar::app
