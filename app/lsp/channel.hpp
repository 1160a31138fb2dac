#pragma once

// Reads and writes the Language Server Protocol's JSON-RPC messages on standard input and output.

#include <optional>

#include "app/common/json.hpp"

namespace oscar::app {

class Channel {
public:
    /// From now on, whatever else writes to standard output goes to standard error.
    Channel();

    /// The next message, or nothing at the end of the input. Invalid JSON gives a discarded value.
    std::optional<Json> receive();
    /// Waits for input for at most the given time.
    bool has_input(int milliseconds) const;
    void send(Json message) const;

private:
    bool read_more();

    int output_;
    std::string received_;
};

}  // namespace oscar::app
