#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "app/common/json.hpp"
#include "app/studio/web_server.hpp"
#include "base/error.hpp"

namespace oscar {

/// The studio's post: what pages ask for, in order, and what they are told. Safe for many threads.
class Bulletin {
public:
    /// With no address, the usual port or else any.
    explicit Bulletin(const std::optional<Address>& address);

    const std::string& url() const { return server_->url; }

    /// The next request, if `accepts` its kind. One that the next makes pointless is passed over.
    std::optional<Json> take(const std::function<bool(const std::string& kind)>& accepts);
    /// Until a request comes that has not yet been looked at.
    void wait(std::chrono::milliseconds at_most);

    void publish(const std::string& topic, Json content);
    void publish_as_is(const std::string& topic, std::string message, bool is_binary = false);
    /// `kind` is "typed", "printed", "note" or "error". It is sent by `send_log`.
    void log(const char* kind, const std::string& text);
    void send_log();
    /// Shown for a moment over the picture, and logged.
    void announce(const char* kind, const std::string& text);
    void announce(const Error& error);

    /// It jumps the queue, since the script that it is to stop holds that up.
    std::atomic<bool> wants_stop = false;

private:
    void receive(const std::string& message);

    std::mutex mutex_;
    std::condition_variable news_;
    std::deque<Json> requests_;
    bool has_news_ = false;
    std::deque<Json> log_;
    std::uint64_t lines_logged_ = 0;
    std::uint64_t lines_sent_ = 0;
    std::atomic<std::uint64_t> announcements_ = 0;
    std::unique_ptr<WebServer> server_;
};

/// In the source that CMake writes from app/studio/page/.
std::optional<std::string_view> page_file(std::string_view name);

}  // namespace oscar
