#include "app/console/console_server.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "app/common/terminal.hpp"
#include "base/scoped_value.hpp"
#include "director/class.hpp"
#include "director/client_code.hpp"
#include "director/director.hpp"
#include "director/interpreter.hpp"
#include "director/output.hpp"
#include "director/schedule.hpp"
#include "engine/run.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_clients = 256;
constexpr double max_statement_seconds = 0.05;
constexpr double max_steps_at_once = 1e6;
/// All clients together get 1/4 of the time, and one slow client gets 1/20.
constexpr int shared_time_divisor = 4;
constexpr int slow_time_divisor = 20;
constexpr auto slow_turn = 10ms;
constexpr auto max_serve_time = 10ms;

/// This thread's CPU time, which leaves out the time that a busy machine gives to others.
double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

ConsoleServer::ConsoleServer(const Address& address, engine::Run& run, Console& console)
    : run_(run),
      output_(run.director().output()),
      console_(console),
      server_(open_line_server(address)),
      token_(address.path.empty() ? random_token() : "") {
    console.print(fmt::format("listening on {}{}\n", server_->address.spelling(),
                              token_.empty() ? "" : "; the token is " + token_));
    address.warn_if_exposed(console);
    output_.intercept = [this](const std::string& text) {
        if (send_to_running_client(Tag::answer, text)) return true;
        if (!output_.is_muted && !output_.is_redirected()) log(text);
        return false;
    };
    console.set_listener([this](const std::string& text) {
        if (!send_to_running_client(Tag::log, text)) log(text);
    });
    Director::current().clients = &hooks_;
    Director::current().execution.steps.set_monitor([this](double wanted) { enforce_time_budget(wanted); });
    hooks_.on_error = [this](std::uint64_t client, const Error& error) {
        overruns_.erase(client);
        has_failed_ = true;
        send_to(client, Tag::error, error.report());
    };
    hooks_.undo = [this](const Error& error) {
        const std::optional<SourceSpan> statement = undo_log_.undo(error.location);
        if (statement)
            send_to(statement->client(), Tag::error,
                    error.report() +
                        Diagnostic("this has been taken back").at(*statement).report(Severity::note));
        return statement.has_value();
    };
}

ConsoleServer::~ConsoleServer() {
    output_.intercept = nullptr;
    console_.set_listener(nullptr);
    Director::current().clients = nullptr;
    Director::current().execution.steps.set_monitor(nullptr);
    flush_log();
    for (auto& [number, client] : clients_) {
        if (client.is_authenticated() && !client.peer().should_close)
            client.send(Tag::log, "the script has ended\n");
    }
    server_->exchange();
}

void ConsoleServer::broadcast_error(const std::string& report) {
    flush_log();
    for (auto& [number, client] : clients_) {
        if (client.is_authenticated()) client.send(Tag::error, report);
    }
}

void ConsoleServer::log(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (has_followers_) unsent_log_ += text;
}

void ConsoleServer::flush_log() {
    const std::scoped_lock lock(mutex_);
    has_followers_ = false;
    for (auto& [number, client] : clients_) {
        if (client.follows_log) client.send(Tag::log, unsent_log_);
        has_followers_ = has_followers_ || client.follows_log;
    }
    unsent_log_.clear();
}

void ConsoleServer::send_to(std::uint64_t client, Tag tag, const std::string& text) {
    const auto found = clients_.find(client);
    if (found != clients_.end()) {
        found->second.send(tag, text);
    } else {
        log(text);
    }
}

bool ConsoleServer::send_to_running_client(Tag tag, const std::string& text) {
    const std::uint64_t client =
        std::this_thread::get_id() == script_thread_ ? Director::current().interpreter().client() : 0;
    if (client != 0) send_to(client, tag, text);
    return client != 0;
}

void ConsoleServer::enforce_time_budget(double steps_wanted) {
    if (!has_client_code_) return;
    const std::uint64_t client = Director::current().interpreter().client();
    const double now = thread_seconds();
    // Capped, since one long step of the film's own code may lie between two checks.
    const double spent = std::min(now - std::exchange(last_check_, now), max_statement_seconds / 4);
    if (client == 0) return;
    overruns_[client] += spent;
    if (overruns_[client] < max_statement_seconds && steps_wanted < max_steps_at_once) return;
    throw Error("this would hold the film up, so it has been stopped", Error::Kind::halted)
        .hint(fmt::format("a console's code may run for {} ms at a time, and a quarter of the film's time; a "
                          "SCRIPT can `wait`",
                          1000 * max_statement_seconds));
}

void ConsoleServer::accept_clients() {
    for (const std::shared_ptr<Peer>& peer : server_->exchange()) {
        // When full, evict a client that has no token or only listens, so that it cannot keep others out.
        const auto evictable = std::ranges::find_if(clients_, [](const auto& other) {
            return !other.second.is_authenticated() || other.second.is_finished();
        });
        if (clients_.size() >= max_clients && evictable != clients_.end()) {
            evictable->second.peer().is_closed = true;
            clients_.erase(evictable);
        }
        RemoteClient client(peer, token_);
        if (clients_.size() < max_clients) {
            clients_.emplace(peer->number, std::move(client));
        } else {
            client.reject(fmt::format("a film takes {} consoles at most", max_clients));
        }
    }
}

void ConsoleServer::execute(RemoteClient& client, const Entry& entry) {
    // The statement is timed separately from code that clients have left running.
    const std::uint64_t number = client.peer().number;
    const ScopedValue separate_overruns(overruns_, {});
    has_failed_ = false;
    hooks_.latest_client = number;
    undo_log_.open(entry);
    try {
        client.send(Tag::answer, format_result(entry, run_.evaluate(entry.statement())));
    } catch (const Error& error) {
        if (!report_to_client(Director::current(), number, error)) throw;
    }
    if (has_failed_) {
        undo_log_.undo();
    } else {
        undo_log_.close();
    }
}

bool ConsoleServer::serve_client(RemoteClient& client) {
    const Clock::time_point began = Clock::now();
    auto items = began < client.throttled_until ? std::nullopt : client.read();
    if (!items) return false;
    Director& director = Director::current();
    const std::uint64_t serial = director.next_serial();
    for (const StatementReader::Item& item : *items) {
        has_client_code_ = true;
        if (item.error) client.send(Tag::error, item.error->report());
        for (const Entry& entry : item.entries) execute(client, entry);
    }
    client.acknowledge();
    client.has_made_objects = client.has_made_objects || director.next_serial() != serial;
    if (const Clock::duration took = Clock::now() - began; took > slow_turn)
        client.throttled_until = began + slow_time_divisor * took;
    return true;
}

void ConsoleServer::remove_finished_clients() {
    // Code that a departed client left running may make more agents later.
    bool is_due = may_have_orphans_ && Clock::now() - orphans_checked_at_ > 250ms;
    for (auto& [number, client] : clients_) {
        if (client.is_finished() && std::exchange(client.has_made_objects, false))
            is_due = may_have_orphans_ = true;
    }
    Director& director = Director::current();
    const Heap::Pause pause(director.heap);
    for (Object* agent :
         is_due ? director.live_objects(*director.find_class("AGENT")) : std::vector<Object*>()) {
        const std::uint64_t maker = agent->made_at().client();
        try {
            if (maker != 0 && (!clients_.contains(maker) || clients_.at(maker).is_finished()))
                director.remove(*agent);
        } catch (const Error& error) {
            if (!report_to_client(Director::current(), maker, error)) throw;
        }
    }
    if (is_due) orphans_checked_at_ = Clock::now();
    std::erase_if(clients_,
                  [](const auto& one) { return one.second.is_finished() && one.second.peer().is_closed; });
}

void ConsoleServer::serve() {
    const Schedule& schedule = Director::current().schedule();
    if (std::exchange(last_tick_, schedule.tick()) != schedule.tick()) {
        std::erase_if(overruns_, [&](auto& overrun) {
            return overrun.second <= 1 / (shared_time_divisor * schedule.ticks_per_second());
        });
        for (auto& [client, overrun] : overruns_)
            overrun -= 1 / (shared_time_divisor * schedule.ticks_per_second());
    }
    undo_log_.prune();
    flush_log();
    accept_clients();
    const Clock::time_point began = Clock::now();
    if (began < throttled_until_) return;
    // A line from each in turn, going on from where the last call had to stop.
    bool has_served = false;
    for (std::size_t idle = 0; idle < clients_.size() && Clock::now() - began < max_serve_time;) {
        auto next = clients_.upper_bound(last_served_);
        if (next == clients_.end()) next = clients_.begin();
        last_served_ = next->first;
        idle = serve_client(next->second) ? 0 : idle + 1;
        has_served = has_served || idle == 0;
    }
    if (has_served) throttled_until_ = began + shared_time_divisor * (Clock::now() - began);
    remove_finished_clients();
    flush_log();
    last_check_ = thread_seconds();
    if (has_served) accept_clients();  // which also sends the answers
}

}  // namespace oscar::app
