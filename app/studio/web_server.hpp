#pragma once

// Serves fixed files and a WebSocket, on a thread of its own, to clients that have its token. Safe to call
// from any thread.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/common/address.hpp"

namespace oscar::app {

class WebServer {
public:
    struct Site {
        /// Looks up a file by name. The page itself has the empty name.
        std::function<std::optional<std::string_view>(std::string_view name)> file;
        /// Called on the server's thread.
        std::function<void(std::string message)> on_message;
    };

    virtual ~WebServer() = default;
    /// Sends a message to every page. It replaces any unsent one on the same topic, and pages that connect
    /// later get the last message of each topic.
    virtual void publish(std::string topic, std::string message, bool is_binary) = 0;

    std::string url;  ///< Includes the token.
};

std::unique_ptr<WebServer> open_web_server(const Address& address, WebServer::Site site);

}  // namespace oscar::app
