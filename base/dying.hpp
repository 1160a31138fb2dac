#pragma once

#include <csignal>

namespace oscar {

/// Ends the process as that signal would if it were not caught.
inline void die_of(int signal) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace oscar
