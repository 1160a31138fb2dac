#include "base/interrupt.hpp"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <tuple>

#include "base/die_by_signal.hpp"
#include "base/error.hpp"
#include "base/stream_ending.hpp"

namespace oscar::inline base {

namespace {

void install_handler(int signal, void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    sigaction(signal, &action, nullptr);
}

void report_ended_streams() {
    constexpr std::string_view note =
        "\noscar: note: the film ends with the data so far; another Ctrl-C abandons it\n";
    std::ignore = write(STDERR_FILENO, note.data(), note.size());
}

void request_stop(int signal) {
    // `timeout` signals its child and then its whole group, which is one request and not two.
    constexpr auto debounce = std::chrono::milliseconds(300);
    static std::atomic<std::chrono::steady_clock::time_point> first;
    const auto now = std::chrono::steady_clock::now();
    if (signal == SIGINT && interrupting_signal <= 0) {
        static std::atomic<std::chrono::steady_clock::time_point> streams_ended_at;
        if (end_open_streams()) {
            streams_ended_at = now;
            report_ended_streams();
        }
        if (now - streams_ended_at.load() <= debounce) return;
    }
    if (interrupting_signal <= 0) first = now;
    interrupting_signal = signal;
    if (now - first.load() > debounce) die_by_signal(signal);
}

}  // namespace

void stop_cleanly_on_signals() {
    // At a limit on the size of files, a write should fail as it does on a full disk.
    install_handler(SIGXFSZ, [](int) {});
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before{};
        sigaction(signal, nullptr, &before);
        if (before.sa_handler != SIG_IGN) install_handler(signal, request_stop);  // as under nohup
    }
}

void survive_ctrl_c() {
    install_handler(SIGINT, [](int caught) { interrupting_signal = caught; });
}

void throw_interrupted() {
    throw Error("interrupted", Error::Kind::interrupted);
}

}  // namespace oscar::inline base
