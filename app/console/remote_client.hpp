#pragma once

// The server's state for one connected console: it checks the token, handles dot commands, and assembles
// lines into statements.

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "app/common/statement_reader.hpp"
#include "app/console/line_server.hpp"

namespace oscar::app {

/// What each line to a console starts with, after `.tags`.
enum class Tag : char {
    answer = '=',
    error = '!',
    log = '#',
    completion = '*',
    ready = '.',
    unfinished = '+'
};

class RemoteClient {
public:
    using Clock = std::chrono::steady_clock;

    /// With an empty `token`, the client is authenticated from the start.
    RemoteClient(std::shared_ptr<Peer> peer, std::string token);

    /// Consumes one line, and returns the statements that it completes. Nothing if no line is waiting.
    std::optional<std::deque<StatementReader::Item>> read();
    /// Tells a client that uses `.tags` that its last line has been handled.
    void acknowledge();
    /// A client that leaves too much output unread is disconnected.
    void send(Tag tag, std::string_view text);
    void reject(const std::string& reason);

    bool is_authenticated() const { return token_.empty(); }
    /// Whether the client will send no more. It may still follow the log.
    bool is_finished() const { return is_finished_; }
    Peer& peer() const { return *peer_; }

    bool follows_log = false;
    bool has_made_objects = false;
    Clock::time_point throttled_until;

private:
    std::optional<std::string> next_line();
    void run_dot_command(std::string_view command);

    std::shared_ptr<Peer> peer_;
    std::string token_;
    StatementReader reader_;
    Clock::time_point connected_at_ = Clock::now();
    bool wants_tags_ = false;
    bool is_finished_ = false;
};

}  // namespace oscar::app
