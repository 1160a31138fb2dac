#include "app/command_line/watch.hpp"

#include <thread>

#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/run_files.hpp"
#include "base/watched_inputs.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;

/// A pseudo-signal for `interrupting_signal`: the script was edited during shooting.
constexpr int outdated_signal = -1;

/// Polling also works on network file systems, which send no change notifications.
constexpr auto poll_interval = 150ms;

/// A script edit interrupts shooting. A data change does not, or a growing file would never be filmed.
void shoot_until_outdated(const CommandLine& line, const WatchedInputs& inputs,
                          const std::function<void()>& shoot) {
    const std::jthread watcher([&](const std::stop_token& stop) {
        for (int sleeps = 1; !stop.stop_requested(); ++sleeps) {
            std::this_thread::sleep_for(poll_interval / 5);
            for (const auto& [name, state] :
                 sleeps % 20 == 0 ? inputs.changed() : decltype(inputs.changed())()) {
                if (int none = 0; name == line.script || name.ends_with(".osc"))
                    interrupting_signal.compare_exchange_strong(none, outdated_signal);
            }
        }
    });
    shoot();
}

/// Returns the name of a changed file, once it has settled or has kept changing for a few seconds.
std::string wait_for_change(const WatchedInputs& inputs) {
    constexpr int max_polls = 20;
    decltype(inputs.changed()) before;
    for (int polls = 0;; std::this_thread::sleep_for(poll_interval)) {
        check_interrupt();
        auto now = inputs.changed();
        if (!now.empty() && (now == before || ++polls > max_polls)) return now[0].first;
        before = std::move(now);
    }
}

}  // namespace

void watch(const CommandLine& line, Console& console, const std::function<void()>& shoot) {
    while (true) {
        const RunFiles files;
        const RunFiles::Active for_run(&files);
        files.watched().start({line.cache_folder, late_library_folder()});
        try {
            shoot_until_outdated(line, files.watched(), shoot);
        } catch (const Error& error) {
            if (interrupting_signal > 0) throw;
            if (interrupting_signal == 0) console.print(error.report());
        }
        if (int expected = outdated_signal;
            !interrupting_signal.compare_exchange_strong(expected, 0) && !line.quiet)
            console.print("watching for changes; Ctrl-C ends it\n");
        const std::string changed = wait_for_change(files.watched());
        if (!line.quiet) console.print(changed + " has changed\n");
    }
}

}  // namespace oscar::app
