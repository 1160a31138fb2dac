#include "app/console/switchboard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "app/common/terminal.hpp"
#include "base/temporarily.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/client_code.hpp"
#include "director/interpreter.hpp"
#include "director/output.hpp"
#include "director/schedule.hpp"
#include "engine/run.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_guests = 256;
constexpr double longest_statement = 0.05;
constexpr double most_steps_at_once = 1e6;
/// All clients together get 1/4 of the time, and one slow client gets 1/20.
constexpr int parts_for_all = 4;
constexpr int parts_for_slow = 20;
constexpr auto slow_turn = 10ms;
constexpr auto longest_serving = 10ms;

/// This thread's CPU time, which leaves out the time that a busy machine gives to others.
double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

Switchboard::Switchboard(const Address& address, Run& run, Console& console)
    : run_(run),
      output_(run.director().output()),
      console_(console),
      server_(open_line_server(address)),
      token_(address.path.empty() ? random_token() : "") {
    console.tell(fmt::format("listening on {}{}\n", server_->address.spelling(),
                             token_.empty() ? "" : "; the token is " + token_));
    if (!address.is_loopback())
        console.tell(Diagnostic("other machines can reach this port, and nothing on it is encrypted")
                         .report(Severity::warning));
    output_.intercept = [this](const std::string& text) {
        if (tell_running_guest(Tag::answer, text)) return true;
        if (!output_.is_muted && !output_.is_redirected()) log(text);
        return false;
    };
    console.overhear([this](const std::string& text) {
        if (!tell_running_guest(Tag::log, text)) log(text);
    });
    Director::current().clients = &hooks_;
    Director::current().execution.steps.set_monitor([this](double wanted) { stop_if_overlong(wanted); });
    hooks_.on_error = [this](std::uint64_t guest, const Error& error) {
        debts_.erase(guest);
        has_failed_ = true;
        tell(guest, Tag::error, error.report());
    };
    hooks_.undo = [this](const Error& error) {
        const std::optional<Place> statement = undo_log_.undo(error.location);
        if (statement)
            tell(statement->client(), Tag::error,
                 error.report() +
                     Diagnostic("this has been taken back").at(*statement).report(Severity::note));
        return statement.has_value();
    };
}

Switchboard::~Switchboard() {
    output_.intercept = nullptr;
    console_.overhear(nullptr);
    Director::current().clients = nullptr;
    Director::current().execution.steps.set_monitor(nullptr);
    pass_on_log();
    for (auto& [number, guest] : guests_) {
        if (guest.is_admitted() && !guest.caller().is_to_close)
            guest.send(Tag::log, "the script has ended\n");
    }
    server_->exchange();
}

void Switchboard::tell_all(const std::string& report) {
    pass_on_log();
    for (auto& [number, guest] : guests_) {
        if (guest.is_admitted()) guest.send(Tag::error, report);
    }
}

void Switchboard::log(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (has_followers_) unsent_log_ += text;
}

void Switchboard::pass_on_log() {
    const std::scoped_lock lock(mutex_);
    has_followers_ = false;
    for (auto& [number, guest] : guests_) {
        if (guest.follows_log) guest.send(Tag::log, unsent_log_);
        has_followers_ = has_followers_ || guest.follows_log;
    }
    unsent_log_.clear();
}

void Switchboard::tell(std::uint64_t guest, Tag tag, const std::string& text) {
    const auto found = guests_.find(guest);
    if (found != guests_.end()) {
        found->second.send(tag, text);
    } else {
        log(text);
    }
}

bool Switchboard::tell_running_guest(Tag tag, const std::string& text) {
    const std::uint64_t guest =
        std::this_thread::get_id() == script_thread_ ? Director::current().interpreter().client() : 0;
    if (guest != 0) tell(guest, tag, text);
    return guest != 0;
}

void Switchboard::stop_if_overlong(double steps_wanted) {
    if (!guests_have_spoken_) return;
    const std::uint64_t guest = Director::current().interpreter().client();
    const double now = thread_seconds();
    // Capped, since one long step of the film's own code may lie between two checks.
    const double spent = std::min(now - std::exchange(last_look_, now), longest_statement / 4);
    if (guest == 0) return;
    debts_[guest] += spent;
    if (debts_[guest] < longest_statement && steps_wanted < most_steps_at_once) return;
    throw Error("this would hold the film up, so it has been stopped", Error::Kind::halted)
        .hint(fmt::format("a console's code may run for {} ms at a time, and a quarter of the film's time; a "
                          "SCRIPT can `wait`",
                          1000 * longest_statement));
}

void Switchboard::greet_newcomers() {
    for (const std::shared_ptr<Caller>& caller : server_->exchange()) {
        // When full, evict a client that has no token or only listens, so that it cannot keep others out.
        const auto stranger = std::ranges::find_if(guests_, [](const auto& other) {
            return !other.second.is_admitted() || other.second.has_left();
        });
        if (guests_.size() >= most_guests && stranger != guests_.end()) {
            stranger->second.caller().is_gone = true;
            guests_.erase(stranger);
        }
        Guest guest(caller, token_);
        if (guests_.size() < most_guests) {
            guests_.emplace(caller->number, std::move(guest));
        } else {
            guest.turn_away(fmt::format("a film takes {} consoles at most", most_guests));
        }
    }
}

void Switchboard::execute(Guest& guest, const Entry& entry) {
    // The statement is timed separately from code that clients have left running.
    const std::uint64_t number = guest.caller().number;
    const Temporarily reckoning(debts_, {});
    has_failed_ = false;
    hooks_.latest_client = number;
    undo_log_.open(entry);
    try {
        guest.send(Tag::answer, answer_to(entry, run_.evaluate(entry.statement())));
    } catch (const Error& error) {
        if (!report_to_client(Director::current(), number, error)) throw;
    }
    if (has_failed_) {
        undo_log_.undo();
    } else {
        undo_log_.close();
    }
}

bool Switchboard::give_turn(Guest& guest) {
    const Clock::time_point began = Clock::now();
    auto items = began < guest.rests_until ? std::nullopt : guest.read();
    if (!items) return false;
    Director& director = Director::current();
    const std::uint64_t serial = director.next_serial();
    for (const StatementReader::Item& item : *items) {
        guests_have_spoken_ = true;
        if (item.error) guest.send(Tag::error, item.error->report());
        for (const Entry& entry : item.entries) execute(guest, entry);
    }
    guest.acknowledge();
    guest.has_made_objects = guest.has_made_objects || director.next_serial() != serial;
    if (const Clock::duration took = Clock::now() - began; took > slow_turn)
        guest.rests_until = began + parts_for_slow * took;
    return true;
}

void Switchboard::see_off_leavers() {
    // Code that a departed client left running may make more agents later.
    bool is_due = may_have_orphans_ && Clock::now() - orphans_sought_at_ > 250ms;
    for (auto& [number, guest] : guests_) {
        if (guest.has_left() && std::exchange(guest.has_made_objects, false))
            is_due = may_have_orphans_ = true;
    }
    Director& director = Director::current();
    const Heap::Pause pause(director.heap);
    for (Object* agent : is_due ? director.living(*director.find_class("AGENT")) : std::vector<Object*>()) {
        const std::uint64_t maker = agent->made_at().client();
        try {
            if (maker != 0 && (!guests_.contains(maker) || guests_.at(maker).has_left()))
                director.remove(*agent);
        } catch (const Error& error) {
            if (!report_to_client(Director::current(), maker, error)) throw;
        }
    }
    if (is_due) orphans_sought_at_ = Clock::now();
    std::erase_if(guests_,
                  [](const auto& one) { return one.second.has_left() && one.second.caller().is_gone; });
}

void Switchboard::serve() {
    const Schedule& schedule = Director::current().schedule();
    if (std::exchange(last_tick_, schedule.tick()) != schedule.tick()) {
        std::erase_if(debts_, [&](auto& debt) {
            return debt.second <= 1 / (parts_for_all * schedule.ticks_per_second());
        });
        for (auto& [guest, debt] : debts_) debt -= 1 / (parts_for_all * schedule.ticks_per_second());
    }
    undo_log_.prune();
    pass_on_log();
    greet_newcomers();
    const Clock::time_point began = Clock::now();
    if (began < free_from_) return;
    // A line from each in turn, going on from where the last call had to stop.
    bool has_served = false;
    for (std::size_t idle = 0; idle < guests_.size() && Clock::now() - began < longest_serving;) {
        auto next = guests_.upper_bound(last_served_);
        if (next == guests_.end()) next = guests_.begin();
        last_served_ = next->first;
        idle = give_turn(next->second) ? 0 : idle + 1;
        has_served = has_served || idle == 0;
    }
    if (has_served) free_from_ = began + parts_for_all * (Clock::now() - began);
    see_off_leavers();
    pass_on_log();
    last_look_ = thread_seconds();
    if (has_served) greet_newcomers();  // which also sends the answers
}

}  // namespace oscar
