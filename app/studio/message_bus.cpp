#include "app/studio/message_bus.hpp"

#include "base/text.hpp"

namespace oscar::app {

namespace {

constexpr std::uint16_t default_port = 8989;
constexpr std::size_t max_requests = 1000;
constexpr std::size_t max_log_lines = 300;
constexpr std::size_t max_line_bytes = 8 << 10;
constexpr int max_request_depth = 4;

}  // namespace

MessageBus::MessageBus(const std::optional<Address>& address) {
    const WebServer::Site site{
        [](std::string_view name) { return page_file(name.empty() ? "index.html" : name); },
        [this](const std::string& message) { receive(message); }};
    try {
        server_ = open_web_server(address.value_or(Address{.port = default_port}), site);
    } catch (const Error&) {
        if (address) throw;
        server_ = open_web_server({}, site);
    }
}

void MessageBus::receive(const std::string& message) {
    Json request = Json::parse(
        message, [](int depth, Json::parse_event_t, Json&) { return depth <= max_request_depth; }, false);
    if (!request.is_object() || !request["do"].is_string()) return;
    if (request["do"] == "stop") return void(wants_stop = true);
    const std::scoped_lock lock(mutex_);
    if (requests_.size() < max_requests) requests_.push_back(std::move(request));
    has_new_request_ = true;
    request_arrived_.notify_all();
}

std::optional<Json> MessageBus::take(const std::function<bool(const std::string&)>& accepts) {
    const std::scoped_lock lock(mutex_);
    has_new_request_ = false;
    // These requests carry absolute values, not increments, so only the latest matters.
    const auto is_superseded = [&] {
        const Json& kind = requests_[0]["do"];
        return (kind == "set" || kind == "move") && requests_[0].value("done", Json()) == false &&
               requests_[1]["do"] == kind;
    };
    while (requests_.size() > 1 && is_superseded()) requests_.pop_front();
    if (requests_.empty() || !accepts(requests_[0]["do"])) return std::nullopt;
    Json request = std::move(requests_[0]);
    requests_.pop_front();
    has_new_request_ = !requests_.empty();
    return request;
}

void MessageBus::wait(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    request_arrived_.wait_for(lock, timeout, [&] { return has_new_request_; });
}

void MessageBus::publish(const std::string& topic, Json content) {
    content["topic"] = topic;
    publish_raw(topic, dumped(content));
}

void MessageBus::publish_raw(const std::string& topic, std::string message, bool is_binary) {
    server_->publish(topic, std::move(message), is_binary);
}

void MessageBus::log(const char* kind, const std::string& text) {
    const std::scoped_lock lock(mutex_);
    const std::string line =
        text.substr(0, std::min(text.size() - (text.ends_with('\n') ? 1 : 0), max_line_bytes));
    log_.push_back({{"kind", kind}, {"text", line}, {"number", ++lines_logged_}});
    if (log_.size() > max_log_lines) log_.pop_front();
}

void MessageBus::send_log() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(lines_sent_, lines_logged_) != lines_logged_) publish("log", {{"lines", log_}});
}

void MessageBus::announce(const char* kind, const std::string& text) {
    log(kind, text);
    publish("news", {{"kind", kind}, {"text", text}, {"number", ++announcements_}});
}

void MessageBus::announce(const Error& error) {
    log("error", error.report());
    const std::string hint = error.hints.empty() ? "" : "; " + error.hints[0];
    publish("news", {{"kind", "error"}, {"text", error.message + hint}, {"number", ++announcements_}});
}

}  // namespace oscar::app
