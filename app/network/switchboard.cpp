#include "app/network/switchboard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "app/console.hpp"

#include "director/director.hpp"
#include "director/interpreter/guests.hpp"
#include "director/interpreter/interpreter.hpp"
#include "director/objects/class.hpp"
#include "director/output.hpp"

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

void remove_agents_of(std::uint64_t guest) {
    Director& director = Director::current();
    const Heap::Pause pause(director.heap);
    for (Object* agent : director.living(*director.find_class("AGENT"))) {
        if (agent->made_at().guest() == guest) director.remove(*agent);
    }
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
        console.tell(
            Error("other machines can reach this port, and nothing on it is encrypted").report("warning"));
    output.intercept = [this](const std::string& text) {
        if (tell_running_guest(Tag::answer, text)) return true;
        if (!output_.is_muted) log(text);
        return false;
    };
    console.overhear([this](const std::string& text) {
        if (!tell_running_guest(Tag::answer, text)) log(text);
    });
    on_guest_error = [this](std::uint64_t guest, const Error& error) {
        busy_ = {};
        tell(guest, Tag::error, error.report());
    };
}

Switchboard::~Switchboard() {
    output_.intercept = nullptr;
    console_.overhear(nullptr);
    on_guest_error = nullptr;
    pass_on_log();
    for (auto& [number, guest] : guests_) {
        if (guest.is_admitted() && !guest.caller().is_to_close)
            guest.send(Tag::log, "the script has ended\n");
    }
    server_->exchange();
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
    const std::uint64_t guest = guests_have_spoken_ ? Director::current().interpreter().guest() : 0;
    if (guest != busy_.first) busy_ = {guest, thread_seconds()};
    if (guest == 0 ||
        (thread_seconds() - busy_.second < longest_statement && steps_wanted < most_steps_at_once))
        return;
    throw Error("this would hold the film up, so it has been stopped", Error::Kind::halted)
        .hint(fmt::format("a console's code may run for {} ms at a time; a SCRIPT can `wait` in between",
                          1000 * longest_statement));
}

void Switchboard::greet_newcomers() {
    for (const std::shared_ptr<Caller>& caller : server_->exchange()) {
        // Those who have no token cannot keep the others out.
        const auto stranger =
            std::ranges::find_if(guests_, [](const auto& other) { return !other.second.is_admitted(); });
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

bool Switchboard::give_turn(Guest& guest) {
    const Clock::time_point began = Clock::now();
    auto items = began < guest.rests_until ? std::nullopt : guest.read();
    if (!items) return false;
    Director& director = Director::current();
    const std::uint64_t serial = director.next_serial();
    for (const StatementReader::Item& item : *items) {
        guests_have_spoken_ = true;
        if (item.error) guest.send(Tag::error, item.error->report());
        for (const Entry& entry : item.entries) {
            try {
                guest.send(Tag::answer, answer_to(entry, carry_out(director, entry)));
            } catch (const Error& error) {
                if (!blame_guest(guest.caller().number, error)) throw;
            }
        }
    }
    busy_ = {};
    guest.acknowledge();
    guest.has_made_objects = guest.has_made_objects || director.next_serial() != serial;
    if (const Clock::duration took = Clock::now() - began; took > slow_turn)
        guest.rests_until = began + parts_for_slow * took;
    return true;
}

void Switchboard::see_off_leavers() {
    for (auto& [number, guest] : guests_) {
        try {
            if (guest.has_left() && std::exchange(guest.has_made_objects, false)) remove_agents_of(number);
        } catch (const Error& error) {
            if (!blame_guest(number, error)) throw;
        }
    }
    std::erase_if(guests_,
                  [](const auto& one) { return one.second.has_left() && one.second.caller().is_gone; });
}

void Switchboard::serve() {
    busy_ = {};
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
    if (has_served) greet_newcomers();  // which also sends the answers
}

}  // namespace oscar
