#include "app/lsp/channel.hpp"

#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_header_bytes = 8 << 10;
constexpr double max_message_bytes = 256 << 20;
constexpr int max_message_depth = 100;

}  // namespace

Channel::Channel() : output_(dup(STDOUT_FILENO)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

bool Channel::read_more() {
    std::array<char, 1 << 16> buffer{};
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    const bool is_open = count > 0 || (count < 0 && errno == EINTR);
    check_interrupt();
    received_.append(buffer.data(), std::max<ssize_t>(count, 0));
    return is_open;
}

bool Channel::has_input(int milliseconds) const {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    return !received_.empty() || poll(&input, 1, milliseconds) > 0;
}

std::optional<Json> Channel::receive() {
    while (received_.find("\r\n\r\n") == std::string::npos && received_.size() < max_header_bytes) {
        if (!read_more()) return std::nullopt;
    }
    const std::size_t end = received_.find("\r\n\r\n");
    double length = -1;
    for (std::string_view header = std::string_view(received_).substr(0, end); !header.empty();) {
        const std::string line = lower_case(take_line(header));
        if (line.starts_with("content-length:"))
            length = parse_number(trimmed(line.substr(line.find(':') + 1))).value_or(-1);
    }
    if (end == std::string::npos || !(length >= 0 && length <= max_message_bytes))
        throw Error("a message has no usable Content-Length").hint("`oscar lsp` is for an editor to start");
    const std::size_t total = end + 4 + static_cast<std::size_t>(length);
    while (received_.size() < total) {
        if (!read_more()) return std::nullopt;
    }
    const std::string body = received_.substr(end + 4, total - end - 4);
    received_.erase(0, total);
    return Json::parse(
        body, [](int depth, Json::parse_event_t, Json&) { return depth < max_message_depth; }, false);
}

void Channel::send(Json message) const {
    message["jsonrpc"] = "2.0";
    const std::string body = dumped(message);
    const std::string whole = "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
    for (std::string_view rest = whole; !rest.empty();) {
        const ssize_t count = write(output_, rest.data(), rest.size());
        if (count < 0 && errno != EINTR) throw system_error("cannot write to the editor");
        rest.remove_prefix(std::max<ssize_t>(count, 0));
    }
}

}  // namespace oscar::app
