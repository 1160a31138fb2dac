#pragma once

// Turns Ctrl-C and other signals into an `Error`, which long loops throw when they poll.

#include <atomic>

namespace oscar::inline base {

/// From now on SIGINT, SIGTERM and SIGHUP ask the run to stop, so that it can remove its unfinished files.
/// A second signal ends the process at once.
void stop_cleanly_on_signals();

/// For the prompt, where Ctrl-C may be pressed any number of times. Whoever catches the error sets
/// `interrupting_signal` back to 0.
void survive_ctrl_c();

/// The signal that asked for a stop, or 0. Exported, so that late libraries share this variable.
[[gnu::visibility("default")]] inline std::atomic<int> interrupting_signal = 0;

[[noreturn]] void throw_interrupted();

/// Every long loop calls this.
inline void check_interrupt() {
    if (interrupting_signal.load(std::memory_order_relaxed) != 0) throw_interrupted();
}

}  // namespace oscar::inline base
