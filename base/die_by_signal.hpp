#pragma once

// Ends the process as a signal would if it were not caught.

#include <csignal>

namespace oscar::inline base {

inline void die_by_signal(int signal) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace oscar::inline base
