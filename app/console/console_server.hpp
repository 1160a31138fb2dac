#pragma once

// The server behind --listen. It runs the statements that consoles send, on the script's thread and only
// within `serve`, and limits their time so that no client can stall the film.

#include <map>
#include <mutex>
#include <thread>

#include "app/console/remote_client.hpp"
#include "app/console/undo_log.hpp"
#include "director/client_code.hpp"

namespace oscar::inline director {
class Output;
}

namespace oscar::engine {
class Run;
}

namespace oscar::app {

class Console;

class ConsoleServer {
public:
    /// Prints the address, and the token if there is one.
    ConsoleServer(const Address& address, engine::Run& run, Console& console);
    ConsoleServer(const ConsoleServer&) = delete;
    ConsoleServer& operator=(const ConsoleServer&) = delete;
    /// Tells the clients that the script has ended.
    ~ConsoleServer();

    void serve();
    /// Sends every client the error that ends the film.
    void broadcast_error(const std::string& report);
    /// Queues text for the clients that follow the log. Safe to call from any thread.
    void log(const std::string& text);

private:
    using Clock = RemoteClient::Clock;

    void accept_clients();
    /// Handles one line from a client. False if none was waiting, or the client is throttled.
    bool serve_client(RemoteClient& client);
    void execute(RemoteClient& client, const Entry& entry);
    void remove_finished_clients();
    void flush_log();
    void enforce_time_budget(double steps_wanted);
    /// Sends text to the client whose code is running on this thread. False if there is none.
    bool send_to_running_client(Tag tag, const std::string& text);
    void send_to(std::uint64_t client, Tag tag, const std::string& text);

    engine::Run& run_;
    Output& output_;
    Console& console_;
    std::unique_ptr<LineServer> server_;
    std::string token_;
    std::map<std::uint64_t, RemoteClient> clients_;
    bool has_client_code_ = false;
    bool has_failed_ = false;  ///< The current statement has failed.
    std::uint64_t last_served_ = 0;
    Clock::time_point
        throttled_until_;  ///< Until then no client is served, to keep within their time budget.
    UndoLog undo_log_;
    /// CPU seconds used beyond the budget, for each client whose code has run.
    std::map<std::uint64_t, double> overruns_;
    double last_check_ = 0;  ///< The thread's CPU time at the last budget check.
    std::int64_t last_tick_ = -1;
    bool may_have_orphans_ = false;
    Clock::time_point orphans_checked_at_;
    ClientHooks hooks_;
    const std::thread::id script_thread_ = std::this_thread::get_id();
    std::mutex mutex_;
    std::string unsent_log_;
    bool has_followers_ = false;
};

}  // namespace oscar::app
