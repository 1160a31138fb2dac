#include "base/interrupt.hpp"

#include <csignal>

#include "base/error.hpp"

namespace oscar {

namespace {

void note_signal(int signal, int flags) {
    struct sigaction action{};
    action.sa_handler = [](int caught) { interrupting_signal = caught; };
    action.sa_flags = flags;
    sigaction(signal, &action, nullptr);
}

}  // namespace

void stop_cleanly_on_signals() {
    // At a limit on the size of files, a write should fail as it does on a full disk.
    struct sigaction nothing{};
    nothing.sa_handler = [](int) {};
    sigaction(SIGXFSZ, &nothing, nullptr);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before{};
        sigaction(signal, nullptr, &before);
        if (before.sa_handler != SIG_IGN) note_signal(signal, SA_RESETHAND);  // as under nohup
    }
}

void survive_ctrl_c() {
    note_signal(SIGINT, 0);
}

void throw_interrupted() {
    throw Error("interrupted", Error::Kind::interrupted);
}

}  // namespace oscar
