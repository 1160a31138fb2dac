#include "app/studio/bulletin.hpp"

#include "base/text.hpp"

namespace oscar {

namespace {

constexpr std::uint16_t usual_port = 8989;
constexpr std::size_t most_requests = 1000;
constexpr std::size_t most_lines = 300;
constexpr std::size_t longest_line = 8 << 10;
constexpr int deepest_request = 4;

}  // namespace

Bulletin::Bulletin(const std::optional<Address>& address) {
    const WebServer::Site site{
        [](std::string_view name) { return page_file(name.empty() ? "index.html" : name); },
        [this](const std::string& message) { receive(message); }};
    try {
        server_ = open_web_server(address.value_or(Address{.port = usual_port}), site);
    } catch (const Error&) {
        if (address) throw;
        server_ = open_web_server({}, site);
    }
}

void Bulletin::receive(const std::string& message) {
    Json request = Json::parse(
        message, [](int depth, Json::parse_event_t, Json&) { return depth <= deepest_request; }, false);
    if (!request.is_object() || !request["do"].is_string()) return;
    if (request["do"] == "stop") return void(wants_stop = true);
    const std::scoped_lock lock(mutex_);
    if (requests_.size() < most_requests) requests_.push_back(std::move(request));
    has_news_ = true;
    news_.notify_all();
}

std::optional<Json> Bulletin::take(const std::function<bool(const std::string&)>& accepts) {
    const std::scoped_lock lock(mutex_);
    has_news_ = false;
    // These requests carry absolute values, not increments, so only the latest matters.
    const auto is_outdone = [&] {
        const Json& kind = requests_[0]["do"];
        return (kind == "set" || kind == "move") && requests_[0].value("done", Json()) == false &&
               requests_[1]["do"] == kind;
    };
    while (requests_.size() > 1 && is_outdone()) requests_.pop_front();
    if (requests_.empty() || !accepts(requests_[0]["do"])) return std::nullopt;
    Json request = std::move(requests_[0]);
    requests_.pop_front();
    has_news_ = !requests_.empty();
    return request;
}

void Bulletin::wait(std::chrono::milliseconds at_most) {
    std::unique_lock lock(mutex_);
    news_.wait_for(lock, at_most, [&] { return has_news_; });
}

void Bulletin::publish(const std::string& topic, Json content) {
    content["topic"] = topic;
    publish_as_is(topic, dumped(content));
}

void Bulletin::publish_as_is(const std::string& topic, std::string message, bool is_binary) {
    server_->publish(topic, std::move(message), is_binary);
}

void Bulletin::log(const char* kind, const std::string& text) {
    const std::scoped_lock lock(mutex_);
    const std::string line =
        text.substr(0, std::min(text.size() - (text.ends_with('\n') ? 1 : 0), longest_line));
    log_.push_back({{"kind", kind}, {"text", line}, {"number", ++lines_logged_}});
    if (log_.size() > most_lines) log_.pop_front();
}

void Bulletin::send_log() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(lines_sent_, lines_logged_) != lines_logged_) publish("log", {{"lines", log_}});
}

void Bulletin::announce(const char* kind, const std::string& text) {
    log(kind, text);
    publish("news", {{"kind", kind}, {"text", text}, {"number", ++announcements_}});
}

void Bulletin::announce(const Error& error) {
    log("error", error.report());
    const std::string hint = error.hints.empty() ? "" : "; " + error.hints[0];
    publish("news", {{"kind", "error"}, {"text", error.message + hint}, {"number", ++announcements_}});
}

}  // namespace oscar
