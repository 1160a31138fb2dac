#include "app/network/console_client.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <iostream>
#include <thread>

#include "app/console.hpp"
#include "app/network/guest.hpp"
#include "app/prompt/line_input.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;

/// Sends lines, and shows what comes back as soon as it does.
class Call {
public:
    Call(const Address& address, Console& console) : console_(console), socket_(connect_to(address)) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
        shutdown(socket_, SHUT_RDWR);
        listener_.join();
        close(socket_);
    }

    void send(const std::string& line, bool gets_reply = true) {
        unanswered += gets_reply ? 1 : 0;
        const std::string whole = line + "\n";
        for (std::string_view rest = whole; !rest.empty() && !has_ended; check_interrupt()) {
            const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR) return;
            rest.remove_prefix(std::max<ssize_t>(sent, 0));
        }
    }
    void wait_for_replies() const {
        for (; unanswered > 0 && !has_ended; std::this_thread::sleep_for(2ms)) check_interrupt();
    }
    /// Waits until the film has no more to say.
    void finish() const {
        shutdown(socket_, SHUT_WR);
        for (; !has_ended; std::this_thread::sleep_for(2ms)) check_interrupt();
    }

    std::atomic<int> unanswered = 0;
    std::atomic<bool> is_unfinished = false;
    std::atomic<bool> has_failed = false;
    std::atomic<bool> has_ended = false;

private:
    void show(std::string_view line) {
        const auto tag =
            static_cast<Tag>(line.size() == 1 || (line.size() > 1 && line[1] == ' ') ? line[0] : 0);
        if (tag == Tag::ready || tag == Tag::unfinished) {
            is_unfinished = tag == Tag::unfinished;
            --unanswered;
        } else if (tag == Tag::answer || tag == Tag::log) {
            std::cout << line.substr(std::min<std::size_t>(2, line.size())) << '\n' << std::flush;
        } else if (line != "token:") {
            has_failed = true;
            console_.tell(
                std::string(line.substr(tag == Tag::error ? std::min<std::size_t>(2, line.size()) : 0)) +
                "\n");
        }
    }

    void listen() {
        // Signals are for the thread that reads the terminal.
        sigset_t all;
        sigfillset(&all);
        sigdelset(&all, SIGPIPE);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        std::string received;
        std::array<char, 1 << 14> buffer{};
        for (ssize_t count = 0; (count = read(socket_, buffer.data(), buffer.size())) > 0;) {
            received.append(buffer.data(), count);
            const std::size_t whole = received.rfind('\n') + 1;  // npos + 1 is 0
            for (std::string_view rest(received.data(), whole); !rest.empty();) show(take_line(rest));
            received.erase(0, whole);
        }
        has_ended = true;
    }

    Console& console_;
    int socket_;
    std::thread listener_{[this] { listen(); }};
};

std::string token_from_user(bool is_terminal) {
    if (const char* given = std::getenv("OSCAR_TOKEN")) return given;
    if (const char* typed = is_terminal ? getpass("token: ") : nullptr) return typed;
    throw Error("a port wants the token that the film has printed", Error::Kind::usage)
        .hint("put it in the variable OSCAR_TOKEN");
}

}  // namespace

bool run_console_client(const Address& address, Console& console) {
    const bool is_terminal = isatty(STDIN_FILENO) != 0;
    Call call(address, console);
    if (address.path.empty()) call.send(token_from_user(is_terminal), false);
    call.send(".tags");
    call.wait_for_replies();
    if (call.has_ended) return false;
    if (is_terminal) console.tell("End statements with `;`. `.log` follows the film, `.help` tells more.\n");
    const std::unique_ptr<LineInput> input =
        is_terminal ? open_line_editor([](const std::string&) { return Completion(); }, "")
                    : open_piped_input();
    while (!call.has_ended) {
        const std::optional<std::string> line = input->read(call.is_unfinished ? " ...> " : "film> ");
        if (!line) break;
        call.send(*line);
        if (trimmed(*line) == ".quit") call.finish();
        if (is_terminal) call.wait_for_replies();
    }
    if (is_terminal) return true;
    call.finish();
    if (call.unanswered > 0 && !call.has_failed)
        throw Error("the film ended before it had answered everything");
    return !call.has_failed;
}

}  // namespace oscar
