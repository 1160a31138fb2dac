#include "app/console/guest.hpp"

#include <utility>

#include "app/common/completion.hpp"
#include "base/text.hpp"
#include "director/director.hpp"

namespace oscar {

namespace {

constexpr std::size_t most_unread = 4 << 20;
constexpr std::chrono::seconds time_for_token{60};

constexpr const char* help =
    "End statements with `;`. They are carried out between the film's ticks.\n"
    ".log       follow what the film prints and warns of; `.log off` ends that\n"
    ".tags      for programs: start each line with = (answer), ! (error) or # (log), and\n"
    "           end the reply to each line with . or, if the statement is unfinished, +\n"
    ".cancel    drop an unfinished statement\n"
    ".quit      leave\n";

}  // namespace

Guest::Guest(std::shared_ptr<Caller> caller, std::string token)
    : caller_(std::move(caller)), token_(std::move(token)), reader_("<console>", caller_->number) {
    if (!is_admitted()) caller_->to_send = "token:\n";
}

void Guest::send(Tag tag, std::string_view text) {
    if (caller_->to_send.size() > most_unread) caller_->is_gone = true;
    if (caller_->is_gone) return;
    while (!text.empty()) {
        if (wants_tags_) caller_->to_send += {static_cast<char>(tag), ' '};
        (caller_->to_send += take_line(text)) += '\n';
    }
}

void Guest::acknowledge() {
    if (wants_tags_)
        caller_->to_send += {static_cast<char>(reader_.is_pending() ? Tag::unfinished : Tag::ready), '\n'};
}

void Guest::turn_away(const std::string& reason) {
    send(Tag::error, Error(reason).report());
    caller_->is_to_close = has_left_ = true;
    follows_log = false;
}

std::optional<std::string> Guest::next_line() {
    std::string& received = caller_->received;
    const std::size_t end = received.find('\n');
    if (std::min(end, received.size()) + reader_.pending().size() >= Caller::most_received) {
        turn_away("a statement may have 64 KB at most");
        return std::nullopt;
    }
    if (received.empty() || (end == std::string::npos && !caller_->has_finished)) return std::nullopt;
    // Refuse an unterminated last line: a truncated number would still parse.
    if (end == std::string::npos && !trimmed(received).empty() &&
        std::string_view(";?!").find(trimmed(received).back()) == std::string_view::npos) {
        reader_.cancel();
        turn_away("the last line has no end, so it was not carried out");
        return std::nullopt;
    }
    std::string_view rest = received;
    if (rest.starts_with("\uFEFF")) rest.remove_prefix(3);  // a file that netcat sends
    std::string line(take_line(rest));
    received.erase(0, received.size() - rest.size());
    return line;
}

void Guest::obey(std::string_view command) {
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
        caller_->is_to_close = has_left_ = true;
    } else if (words == ".help") {
        send(Tag::answer, help);
    } else {
        send(Tag::error,
             Error("a console has no command `" + words + "`").hint("`.help` lists them").report());
    }
}

std::optional<std::deque<StatementReader::Item>> Guest::read() {
    // What a program sent just before it hung up still counts.
    if (caller_->is_gone) caller_->has_finished = true;
    if (!is_admitted() && !has_left_ && Clock::now() - came_at_ > time_for_token) turn_away("no token came");
    const std::optional<std::string> line = has_left_ ? std::nullopt : next_line();
    if (!line) {
        if (has_left_ || !caller_->has_finished) return std::nullopt;
        has_left_ = !reader_.is_pending();
        caller_->is_to_close = has_left_ && !follows_log;
        if (has_left_) return std::nullopt;
        reader_.flush();
    } else if (!is_admitted()) {
        if (is_token(trimmed(*line), token_)) {
            token_.clear();
        } else {
            turn_away("that is not the token");
        }
    } else if (const std::string_view typed = trimmed(*line);
               typed.size() > 1 && typed[0] == '.' && typed[1] >= 'a' && typed[1] <= 'z' &&
               (!reader_.is_pending() || typed == ".quit" || typed == ".cancel" ||
                typed.starts_with(".complete"))) {
        obey(std::string_view(*line).substr(line->find('.')));
    } else {
        reader_.add_line(*line, caller_->received.find('\n') != std::string::npos);
    }
    return std::exchange(reader_.ready, {});
}

}  // namespace oscar
