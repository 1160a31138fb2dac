#pragma once

// The server behind --listen. It runs the statements that consoles send, on the script's thread and only
// within `serve`, and limits their time so that no client can stall the film.

#include <map>
#include <mutex>
#include <thread>

#include "app/console/guest.hpp"
#include "app/console/undo_log.hpp"
#include "director/client_code.hpp"

namespace oscar {

class Console;
class Output;
class Run;

class Switchboard {
public:
    /// Prints the address, and the token if there is one.
    Switchboard(const Address& address, Run& run, Console& console);
    Switchboard(const Switchboard&) = delete;
    Switchboard& operator=(const Switchboard&) = delete;
    /// Tells the clients that the script has ended.
    ~Switchboard();

    void serve();
    /// Sends every client the error that ends the film.
    void tell_all(const std::string& report);
    /// Queues text for the clients that follow the log. Safe to call from any thread.
    void log(const std::string& text);

private:
    using Clock = Guest::Clock;

    void greet_newcomers();
    /// Handles one line from a client. False if none was waiting, or the client is throttled.
    bool give_turn(Guest& guest);
    void execute(Guest& guest, const Entry& entry);
    void see_off_leavers();
    void pass_on_log();
    void stop_if_overlong(double steps_wanted);
    /// Sends text to the client whose code is running on this thread. False if there is none.
    bool tell_running_guest(Tag tag, const std::string& text);
    void tell(std::uint64_t guest, Tag tag, const std::string& text);

    Run& run_;
    Output& output_;
    Console& console_;
    std::unique_ptr<LineServer> server_;
    std::string token_;
    std::map<std::uint64_t, Guest> guests_;
    bool guests_have_spoken_ = false;
    bool has_failed_ = false;  ///< The current statement has failed.
    std::uint64_t last_served_ = 0;
    Clock::time_point free_from_;  ///< Until then no client is served, to keep within their time budget.
    UndoLog undo_log_;
    /// CPU seconds used beyond the budget, for each client whose code has run.
    std::map<std::uint64_t, double> debts_;
    double last_look_ = 0;  ///< The thread's CPU time at the last budget check.
    std::int64_t last_tick_ = -1;
    bool may_have_orphans_ = false;
    Clock::time_point orphans_sought_at_;
    ClientHooks hooks_;
    const std::thread::id script_thread_ = std::this_thread::get_id();
    std::mutex mutex_;
    std::string unsent_log_;
    bool has_followers_ = false;
};

}  // namespace oscar
