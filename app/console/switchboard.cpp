#include "app/console/switchboard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "app/common/terminal.hpp"
#include "base/temporarily.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/guests.hpp"
#include "director/interpreter.hpp"
#include "director/output.hpp"
#include "director/schedule.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_guests = 256;
constexpr double longest_statement = 0.05;
constexpr double most_steps_at_once = 1e6;
/// Guests together get one part in so many of the time, and a single slow one a part in so many.
constexpr int parts_for_all = 4;
constexpr int parts_for_slow = 20;
constexpr auto slow_turn = 10ms;
constexpr auto longest_serving = 10ms;

/// Unlike the clock, it does not count the time that a busy machine gives to others.
double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

Switchboard::Switchboard(const Address& address, Output& output, Console& console)
    : output_(output),
      console_(console),
      server_(open_line_server(address)),
      token_(address.path.empty() ? random_token() : "") {
    console.tell(fmt::format("listening on {}{}\n", server_->address.spelling(),
                             token_.empty() ? "" : "; the token is " + token_));
    if (!address.is_loopback())
        console.tell(Diagnostic("other machines can reach this port, and nothing on it is encrypted")
                         .report(Severity::warning));
    output.intercept = [this](const std::string& text) {
        if (tell_running_guest(Tag::answer, text)) return true;
        if (!output_.is_muted && !output_.is_redirected()) log(text);
        return false;
    };
    console.overhear([this](const std::string& text) {
        if (!tell_running_guest(Tag::log, text)) log(text);
    });
    on_guest_error = [this](std::uint64_t guest, const Error& error) {
        debts_.erase(guest);
        has_failed_ = true;
        tell(guest, Tag::error, error.report());
    };
    take_back_guests_work = [this](const Error& error) {
        const std::optional<Place> statement = undo_log_.undo(error.location);
        if (statement)
            tell(statement->guest(), Tag::error,
                 error.report() +
                     Diagnostic("this has been taken back").at(*statement).report(Severity::note));
        return statement.has_value();
    };
}

Switchboard::~Switchboard() {
    output_.intercept = nullptr;
    console_.overhear(nullptr);
    on_guest_error = nullptr;
    latest_guest = 0;
    take_back_guests_work = nullptr;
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
    found != guests_.end() ? found->second.send(tag, text) : log(text);
}

bool Switchboard::tell_running_guest(Tag tag, const std::string& text) {
    const std::uint64_t guest =
        std::this_thread::get_id() == script_thread_ ? Director::current().interpreter().guest() : 0;
    if (guest != 0) tell(guest, tag, text);
    return guest != 0;
}

void Switchboard::stop_if_overlong(double steps_wanted) {
    if (!guests_have_spoken_) return;
    const std::uint64_t guest = Director::current().interpreter().guest();
    const double now = thread_seconds();
    // One long step of the film's own may lie between two looks.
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
        // Those who have no token, or only listen and may be long gone, cannot keep the others out.
        const auto stranger = std::ranges::find_if(guests_, [](const auto& other) {
            return !other.second.is_admitted() || other.second.has_left();
        });
        if (guests_.size() >= most_guests && stranger != guests_.end()) {
            stranger->second.caller().is_gone = true;
            guests_.erase(stranger);
        }
        Guest guest(caller, token_);
        guests_.size() < most_guests
            ? void(guests_.emplace(caller->number, std::move(guest)))
            : guest.turn_away(fmt::format("a film takes {} consoles at most", most_guests));
    }
}

void Switchboard::run(Guest& guest, const Entry& entry) {
    // What it has left running is reckoned apart.
    const std::uint64_t number = guest.caller().number;
    const Temporarily reckoning(debts_, {});
    has_failed_ = false;
    latest_guest = number;
    undo_log_.open(entry);
    try {
        guest.send(Tag::answer, answer_to(entry, carry_out(Director::current(), entry)));
    } catch (const Error& error) {
        if (!blame_guest(number, error)) throw;
    }
    has_failed_ ? void(undo_log_.undo()) : undo_log_.close();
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
        for (const Entry& entry : item.entries) run(guest, entry);
    }
    guest.acknowledge();
    guest.has_made_objects = guest.has_made_objects || director.next_serial() != serial;
    if (const Clock::duration took = Clock::now() - began; took > slow_turn)
        guest.rests_until = began + parts_for_slow * took;
    return true;
}

void Switchboard::see_off_leavers() {
    // What one has left running may make more later.
    bool is_due = may_have_orphans_ && Clock::now() - orphans_sought_at_ > 250ms;
    for (auto& [number, guest] : guests_) {
        if (guest.has_left() && std::exchange(guest.has_made_objects, false))
            is_due = may_have_orphans_ = true;
    }
    Director& director = Director::current();
    const Heap::Pause pause(director.heap);
    for (Object* agent : is_due ? director.living(*director.find_class("AGENT")) : std::vector<Object*>()) {
        const std::uint64_t maker = agent->made_at().guest();
        try {
            if (maker != 0 && (!guests_.contains(maker) || guests_.at(maker).has_left()))
                director.remove(*agent);
        } catch (const Error& error) {
            if (!blame_guest(maker, error)) throw;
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
