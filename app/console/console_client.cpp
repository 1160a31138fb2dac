#include "app/console/console_client.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <iostream>
#include <thread>

#include "app/common/line_input.hpp"
#include "app/common/terminal.hpp"
#include "app/console/remote_client.hpp"
#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;

/// Sends lines to the film, and receives its replies on a second thread.
class FilmConnection {
public:
    /// At a terminal, replies are buffered until `show_waiting`, and SIGUSR1 wakes the editor to call it.
    FilmConnection(const Address& address, Console& console, bool is_terminal)
        : console_(console), is_terminal_(is_terminal), socket_(connect_to(address)) {}
    FilmConnection(const FilmConnection&) = delete;
    FilmConnection& operator=(const FilmConnection&) = delete;
    ~FilmConnection() {
        is_closing_ = true;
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
    void wait_for_replies() {
        for (; show_waiting() && unanswered > 0; std::this_thread::sleep_for(2ms)) check_interrupt();
    }
    /// False once the film has hung up.
    bool show_waiting() {
        const bool is_connected = !has_ended;
        const std::scoped_lock lock(mutex_);
        const std::size_t whole = received_.rfind('\n') + 1;  // npos + 1 is 0
        for (std::string_view rest(received_.data(), whole); !rest.empty();) show(take_line(rest));
        received_.erase(0, whole);
        return is_connected;
    }
    Completion complete(const std::string& typed) {
        completion_ = {};
        send(".complete " + typed);
        while (show_waiting() && unanswered > 0 && interrupting_signal == 0) std::this_thread::sleep_for(2ms);
        return completion_;
    }
    /// Ends the input, and waits until the film closes the connection.
    void finish() {
        shutdown(socket_, SHUT_WR);
        for (; show_waiting(); std::this_thread::sleep_for(2ms)) check_interrupt();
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
        } else if (tag == Tag::completion) {
            line.remove_prefix(1);
            completion_.typed = static_cast<std::size_t>(parse_number(take_word(line)).value_or(0));
            for (line = trimmed(line); !line.empty();
                 line.remove_prefix(std::min(completion_.choices.back().size() + 1, line.size())))
                completion_.choices.emplace_back(line.substr(0, line.find('\t')));
        } else if (tag == Tag::answer || tag == Tag::log) {
            std::cout << line.substr(std::min<std::size_t>(2, line.size())) << '\n' << std::flush;
        } else if (line != "token:") {
            has_failed = true;
            console_.print(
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
        std::array<char, 1 << 14> buffer{};
        while (!is_closing_ && (is_terminal_ || !has_ended)) {
            pollfd input{.fd = has_ended ? -1 : socket_, .events = POLLIN};
            const ssize_t count = poll(&input, 1, 50) > 0 ? read(socket_, buffer.data(), buffer.size()) : -2;
            std::unique_lock lock(mutex_);
            received_.append(buffer.data(), std::max<ssize_t>(count, 0));
            has_ended = has_ended || count == 0 || count == -1;
            // Signal repeatedly, since a signal that arrives just before the editor blocks is lost.
            if (is_terminal_ && (has_ended || received_.ends_with('\n'))) pthread_kill(reader_, SIGUSR1);
            lock.unlock();
            if (!is_terminal_) show_waiting();
        }
    }

    Console& console_;
    const bool is_terminal_;
    int socket_;
    const pthread_t reader_ = pthread_self();
    std::atomic<bool> is_closing_ = false;
    std::mutex mutex_;
    std::string received_;
    Completion completion_;
    std::thread listener_{[this] { listen(); }};
};

std::string token_from_user(bool is_terminal) {
    if (const char* given = std::getenv("OSCAR_TOKEN")) return given;
    if (const char* typed = is_terminal ? getpass("token: ") : nullptr) return typed;
    throw Error("a port wants the token that the film has printed", Error::Kind::usage)
        .hint("put it in the variable OSCAR_TOKEN");
}

void run_interactively(FilmConnection& connection, Console& console) {
    console.print("End statements with `;`. `.log` follows the film, `.help` tells more.\n");
    survive_ctrl_c();
    const std::unique_ptr<LineInput> input =
        open_line_editor([&](const std::string& typed) { return connection.complete(typed); }, "",
                         [&] { return connection.show_waiting(); });
    while (connection.show_waiting()) {
        try {
            const std::optional<std::string> line =
                input->read(connection.is_unfinished ? " ...> " : "film> ");
            if (!line || trimmed(*line) == ".quit") return;
            connection.send(*line);
            connection.wait_for_replies();
        } catch (const Error&) {
            if (int signal = SIGINT; !interrupting_signal.compare_exchange_strong(signal, 0)) throw;
            console.print("\n");
            connection.send(".cancel");
            connection.is_unfinished = false;
        }
    }
}

}  // namespace

bool run_console_client(const Address& address, Console& console) {
    const bool is_terminal = isatty(STDIN_FILENO) != 0;
    const std::string token = address.path.empty() ? token_from_user(is_terminal) : "";
    struct sigaction wake{};
    wake.sa_handler = [](int) {};
    sigaction(SIGUSR1, &wake, nullptr);
    FilmConnection connection(address, console, is_terminal);
    if (address.path.empty()) connection.send(token, false);
    connection.send(".tags");
    connection.wait_for_replies();
    if (connection.has_ended) return false;
    if (is_terminal) {
        run_interactively(connection, console);
        return true;
    }
    const std::unique_ptr<LineInput> input = open_piped_input();
    for (auto line = input->read(""); line && !connection.has_ended; line = input->read("")) {
        connection.send(*line);
        if (trimmed(*line) == ".quit") break;
    }
    connection.finish();
    if (connection.unanswered > 0 && !connection.has_failed)
        throw Error("the film ended before it had answered everything");
    return !connection.has_failed;
}

}  // namespace oscar::app
