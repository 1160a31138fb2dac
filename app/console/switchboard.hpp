#pragma once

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

/// Carries out what consoles send, on the script's thread and only when it is told to. It rations their time,
/// so that none can hold the film up.
class Switchboard {
public:
    /// Says where it listens.
    Switchboard(const Address& address, Run& run, Console& console);
    Switchboard(const Switchboard&) = delete;
    Switchboard& operator=(const Switchboard&) = delete;
    /// Says goodbye.
    ~Switchboard();

    void serve();
    /// The error that ends the film.
    void tell_all(const std::string& report);
    /// For those who follow the log. Safe for many threads.
    void log(const std::string& text);

private:
    using Clock = Guest::Clock;

    void greet_newcomers();
    /// False if it had nothing to say.
    bool give_turn(Guest& guest);
    void execute(Guest& guest, const Entry& entry);
    void see_off_leavers();
    void pass_on_log();
    void stop_if_overlong(double steps_wanted);
    /// False unless a guest's code is running on this thread.
    bool tell_running_guest(Tag tag, const std::string& text);
    void tell(std::uint64_t guest, Tag tag, const std::string& text);

    Run& run_;
    Output& output_;
    Console& console_;
    std::unique_ptr<LineServer> server_;
    std::string token_;
    std::map<std::uint64_t, Guest> guests_;
    bool guests_have_spoken_ = false;
    bool has_failed_ = false;  ///< The statement that is being run.
    std::uint64_t last_served_ = 0;
    Clock::time_point free_from_;  ///< Until then, guests have had more than their share.
    UndoLog undo_log_;
    /// Seconds of work beyond its share, for each guest whose code has run.
    std::map<std::uint64_t, double> debts_;
    double last_look_ = 0;  ///< On the thread's own clock.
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
