#pragma once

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

/// One console's side of the conversation: its token, its commands, and its lines as statements.
class Guest {
public:
    using Clock = std::chrono::steady_clock;

    /// With an empty `token` it needs none.
    Guest(std::shared_ptr<Caller> caller, std::string token);

    /// Takes in one line, and gives the statements that are whole with it. Nothing if no line is waiting.
    std::optional<std::deque<StatementReader::Item>> read();
    /// Those have been carried out.
    void acknowledge();
    /// One that does not read what it is sent is dropped.
    void send(Tag tag, std::string_view text);
    void turn_away(const std::string& reason);

    bool is_admitted() const { return token_.empty(); }
    /// Whether it has nothing more to say.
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
