#include "base/interrupt.hpp"

#include <csignal>

#include "base/error.hpp"

namespace oscar {

void stop_cleanly_on_signals() {
    struct sigaction action{};
    action.sa_handler = [](int signal) { interrupting_signal = signal; };
    action.sa_flags = SA_RESETHAND;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before{};
        sigaction(signal, nullptr, &before);
        if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // as under nohup
    }
}

void throw_interrupted() {
    throw Error("interrupted", Error::Kind::interrupted);
}

}  // namespace oscar
