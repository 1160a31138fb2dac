#pragma once

// Gathers input lines until they form complete statements, and parses those into entries.

#include <deque>
#include <optional>

#include "app/common/entry.hpp"
#include "base/error.hpp"

namespace oscar::app {

class StatementReader {
public:
    /// What to run, or the error to report.
    struct Item {
        std::vector<Entry> entries;
        std::optional<Error> error;
    };

    /// `name` stands for the input in errors.
    explicit StatementReader(std::string name, std::uint64_t client = 0)
        : name_(std::move(name)), client_(client) {}

    /// With `more_is_waiting`, as in a pipe or a paste, a statement that could continue waits for the next
    /// line.
    void add_line(const std::string& line, bool more_is_waiting);
    /// Counts a line that was no statement.
    void skip_line() { first_line_ = ++lines_ + 1; }
    /// Parses and accepts the pending text as it stands.
    void flush();
    void cancel();
    bool is_pending() const { return !pending_.empty(); }
    const std::string& pending() const { return pending_; }

    std::deque<Item> ready;

private:
    struct Parsed;

    Parsed parse(const std::string& text) const;
    void accept(Parsed parsed);
    /// Accepts the pending text up to its first `;`, if that part parses and more text follows.
    bool split_off_statement();

    std::string name_;
    std::uint64_t client_;
    std::string pending_;
    bool pending_is_complete_ = false;
    bool pending_may_end_ = false;
    std::uint64_t lines_ = 0;
    std::uint64_t first_line_ = 1;  ///< The line on which the pending text starts.
};

}  // namespace oscar::app
