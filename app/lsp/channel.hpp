#pragma once

#include <optional>

#include "app/common/json.hpp"

namespace oscar {

/// The protocol's messages, on standard input and output.
class Channel {
public:
    /// From now on, whatever else writes to standard output goes to standard error.
    Channel();

    /// Nothing at the end of the input. What is no JSON comes as a discarded value.
    std::optional<Json> receive();
    /// Whether input comes within so long.
    bool has_input(int milliseconds) const;
    void send(Json message) const;

private:
    bool read_more();

    int output_;
    std::string received_;
};

}  // namespace oscar
