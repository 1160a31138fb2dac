#include "base/interrupt.hpp"

#include <chrono>
#include <csignal>

#include "base/dying.hpp"
#include "base/error.hpp"

namespace oscar {

namespace {

void handle(int signal, void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    sigaction(signal, &action, nullptr);
}

void ask_for_stop(int signal) {
    // `timeout` signals its child and then its whole group, which is one request and not two.
    constexpr auto echo = std::chrono::milliseconds(300);
    static std::atomic<std::chrono::steady_clock::time_point> first;
    const auto now = std::chrono::steady_clock::now();
    if (interrupting_signal <= 0) first = now;
    interrupting_signal = signal;
    if (now - first.load() > echo) die_of(signal);
}

}  // namespace

void stop_cleanly_on_signals() {
    // At a limit on the size of files, a write should fail as it does on a full disk.
    handle(SIGXFSZ, [](int) {});
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before{};
        sigaction(signal, nullptr, &before);
        if (before.sa_handler != SIG_IGN) handle(signal, ask_for_stop);  // as under nohup
    }
}

void survive_ctrl_c() {
    handle(SIGINT, [](int caught) { interrupting_signal = caught; });
}

void throw_interrupted() {
    throw Error("interrupted", Error::Kind::interrupted);
}

}  // namespace oscar
