#include "app/console/remote_client.hpp"

#include <utility>

#include "app/common/completion.hpp"
#include "base/text.hpp"
#include "director/director.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_unread = 4 << 20;
constexpr std::chrono::seconds token_timeout{60};

constexpr const char* help =
    "End statements with `;`. They are carried out between the film's ticks.\n"
    ".log       follow what the film prints and warns of; `.log off` ends that\n"
    ".tags      for programs: start each line with = (answer), ! (error) or # (log), and\n"
    "           end the reply to each line with . or, if the statement is unfinished, +\n"
    ".cancel    drop an unfinished statement\n"
    ".quit      leave\n";

}  // namespace

RemoteClient::RemoteClient(std::shared_ptr<Peer> peer, std::string token)
    : peer_(std::move(peer)), token_(std::move(token)), reader_("<console>", peer_->number) {
    if (!is_authenticated()) peer_->to_send = "token:\n";
}

void RemoteClient::send(Tag tag, std::string_view text) {
    if (peer_->to_send.size() > max_unread) peer_->is_closed = true;
    if (peer_->is_closed) return;
    while (!text.empty()) {
        if (wants_tags_) peer_->to_send += {static_cast<char>(tag), ' '};
        (peer_->to_send += take_line(text)) += '\n';
    }
}

void RemoteClient::acknowledge() {
    if (wants_tags_)
        peer_->to_send += {static_cast<char>(reader_.is_pending() ? Tag::unfinished : Tag::ready), '\n'};
}

void RemoteClient::reject(const std::string& reason) {
    send(Tag::error, Error(reason).report());
    peer_->should_close = is_finished_ = true;
    follows_log = false;
}

std::optional<std::string> RemoteClient::next_line() {
    std::string& received = peer_->received;
    const std::size_t end = received.find('\n');
    if (std::min(end, received.size()) + reader_.pending().size() >= Peer::max_received) {
        reject("a statement may have 64 KB at most");
        return std::nullopt;
    }
    if (received.empty() || (end == std::string::npos && !peer_->is_input_ended)) return std::nullopt;
    // Refuse an unterminated last line: a truncated number would still parse.
    if (end == std::string::npos && !trimmed(received).empty() &&
        std::string_view(";?!").find(trimmed(received).back()) == std::string_view::npos) {
        reader_.cancel();
        reject("the last line has no end, so it was not carried out");
        return std::nullopt;
    }
    std::string_view rest = received;
    if (rest.starts_with("\uFEFF")) rest.remove_prefix(3);  // a file that netcat sends
    std::string line(take_line(rest));
    received.erase(0, received.size() - rest.size());
    return line;
}

void RemoteClient::run_dot_command(std::string_view command) {
    const std::string words = [&] {
        std::string all;
        for (const std::string_view word : split_words(command)) (all += all.empty() ? "" : " ") += word;
        return all;
    }();
    if (words == ".log" || words == ".log on" || words == ".log off") {
        follows_log = words != ".log off";
    } else if (words == ".tags") {
        wants_tags_ = true;
    } else if (words == ".cancel") {
        reader_.cancel();
    } else if (command.starts_with(".complete ")) {
        const Completion found = complete_statement(
            Director::current(), reader_.pending() + std::string(command.substr(command.find(' ') + 1)));
        send(Tag::completion, std::to_string(found.typed) + " " + joined(found.choices, "\t"));
    } else if (words == ".quit") {
        peer_->should_close = is_finished_ = true;
    } else if (words == ".help") {
        send(Tag::answer, help);
    } else {
        send(Tag::error,
             Error("a console has no command `" + words + "`").hint("`.help` lists them").report());
    }
}

std::optional<std::deque<StatementReader::Item>> RemoteClient::read() {
    // What a program sent just before it hung up still counts.
    if (peer_->is_closed) peer_->is_input_ended = true;
    if (!is_authenticated() && !is_finished_ && Clock::now() - connected_at_ > token_timeout)
        reject("no token came");
    const std::optional<std::string> line = is_finished_ ? std::nullopt : next_line();
    if (!line) {
        if (is_finished_ || !peer_->is_input_ended) return std::nullopt;
        is_finished_ = !reader_.is_pending();
        peer_->should_close = is_finished_ && !follows_log;
        if (is_finished_) return std::nullopt;
        reader_.flush();
    } else if (!is_authenticated()) {
        if (token_matches(trimmed(*line), token_)) {
            token_.clear();
        } else {
            reject("that is not the token");
        }
    } else if (const std::string_view typed = trimmed(*line);
               typed.size() > 1 && typed[0] == '.' && typed[1] >= 'a' && typed[1] <= 'z' &&
               (!reader_.is_pending() || typed == ".quit" || typed == ".cancel" ||
                typed.starts_with(".complete"))) {
        run_dot_command(std::string_view(*line).substr(line->find('.')));
    } else {
        reader_.add_line(*line, peer_->received.find('\n') != std::string::npos);
    }
    return std::exchange(reader_.ready, {});
}

}  // namespace oscar::app
