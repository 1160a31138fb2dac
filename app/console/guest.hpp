#pragma once

// The server's state for one connected console: it checks the token, handles dot commands, and assembles
// lines into statements.

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "app/common/statement_reader.hpp"
#include "app/console/line_server.hpp"

namespace oscar {

/// What each line to a console starts with, after `.tags`.
enum class Tag : char {
    answer = '=',
    error = '!',
    log = '#',
    completion = '*',
    ready = '.',
    unfinished = '+'
};

class Guest {
public:
    using Clock = std::chrono::steady_clock;

    /// With an empty `token`, the client is authenticated from the start.
    Guest(std::shared_ptr<Caller> caller, std::string token);

    /// Consumes one line, and returns the statements that it completes. Nothing if no line is waiting.
    std::optional<std::deque<StatementReader::Item>> read();
    /// Tells a client that uses `.tags` that its last line has been handled.
    void acknowledge();
    /// A client that leaves too much output unread is disconnected.
    void send(Tag tag, std::string_view text);
    void turn_away(const std::string& reason);

    bool is_admitted() const { return token_.empty(); }
    /// Whether the client will send no more. It may still follow the log.
    bool has_left() const { return has_left_; }
    Caller& caller() const { return *caller_; }

    bool follows_log = false;
    bool has_made_objects = false;
    Clock::time_point rests_until;

private:
    std::optional<std::string> next_line();
    void obey(std::string_view command);

    std::shared_ptr<Caller> caller_;
    std::string token_;
    StatementReader reader_;
    Clock::time_point came_at_ = Clock::now();
    bool wants_tags_ = false;
    bool has_left_ = false;
};

}  // namespace oscar
