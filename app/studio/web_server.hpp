#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/common/address.hpp"

namespace oscar {

/// Serves some fixed files and a WebSocket, on a thread of its own, to those who have its token. Its calls
/// are safe for many threads.
class WebServer {
public:
    struct Site {
        /// By its name. The page itself has none.
        std::function<std::optional<std::string_view>(std::string_view name)> file;
        /// Called on the server's thread.
        std::function<void(std::string message)> on_message;
    };

    virtual ~WebServer() = default;
    /// To every page. A newer message on a topic replaces one that is still waiting, and pages that come
    /// later get the last on each.
    virtual void publish(std::string topic, std::string message, bool is_binary) = 0;

    std::string url;  ///< With the token.
};

std::unique_ptr<WebServer> open_web_server(const Address& address, WebServer::Site site);

}  // namespace oscar
