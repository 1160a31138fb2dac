#include "app/command_line/live_run.hpp"

#include <iostream>
#include <thread>

#include "app/command_line/arguments/command_line.hpp"
#include "app/common/terminal.hpp"
#include "app/console/console_server.hpp"
#include "app/window/live_window.hpp"
#include "base/interrupt.hpp"
#include "base/notices.hpp"
#include "director/schedule.hpp"
#include "engine/run.hpp"
#include "engine/shooting/draw_ahead.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;
using Clock = Console::Clock;

/// Statements that arrive during one sleep are handled together, which costs far less than waking for each.
constexpr Clock::duration max_sleep = 4ms;

/// Says when the running scene's ticks are due.
class Pacer {
public:
    Clock::time_point next_tick(Director& director) {
        const Schedule& schedule = director.schedule();
        // A short delay is made up for; after a long one the clock is reset instead.
        const bool is_late = schedule.tick() > 0 && Clock::now() - (origin_ + time_of(schedule, 0)) > 500ms;
        if (is_late)
            director.notices.note(
                Diagnostic("the scene cannot keep up with the clock").at(schedule.scene()->made_at()));
        if (is_late || schedule.tick() == 0) restart(schedule);
        return origin_ + time_of(schedule, 1);
    }

    /// Takes the present tick to be on time.
    void restart(const Schedule& schedule) { origin_ = Clock::now() - time_of(schedule, 0); }

private:
    static Clock::duration time_of(const Schedule& schedule, int ticks_ahead) {
        return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(
            static_cast<double>(schedule.tick() + ticks_ahead) / schedule.ticks_per_second()));
    }

    Clock::time_point origin_;
};

/// Serves the consoles at least once, and waits until the next tick is due. Without --realtime it waits for
/// the renderer instead, so that the script still takes statements while its frames are drawn.
void wait_for_next_tick(Clock::time_point due, ConsoleServer* console_server, engine::DrawAhead* awaited) {
    std::cout.flush();
    while (true) {
        if (console_server != nullptr) console_server->serve();
        check_interrupt();
        const Clock::duration left =
            awaited != nullptr && awaited->is_behind() ? max_sleep : due - Clock::now();
        if (left <= 0s) return;
        std::this_thread::sleep_for(std::min(left, max_sleep));
    }
}

/// The same for a scene that a window shows, which then gets what the user has done.
void wait_in_window(LiveWindow& window, Pacer& pacer, Director& director, ConsoleServer* console_server) {
    std::cout.flush();
    Clock::time_point due = pacer.next_tick(director);
    do {
        if (console_server != nullptr) console_server->serve();
        check_interrupt();
        const bool was_held = window.holds_clock();
        window.serve(was_held ? max_sleep : std::min(due - Clock::now(), max_sleep));
        if (was_held) {
            pacer.restart(director.schedule());
            due = pacer.next_tick(director);
        }
    } while (!window.is_closing() && (window.holds_clock() || Clock::now() < due));
    window.hand_over();
}

}  // namespace

void play_script(const std::shared_ptr<const Source>& script, const CommandLine& line, engine::Run& run,
                 Console& console, engine::DrawAhead* ahead) {
    const bool is_live = line.listen_address || line.is_realtime;
    std::optional<ConsoleServer> console_server;
    if (line.listen_address) console_server.emplace(*line.listen_address, run, console);
    ConsoleServer* const consoles = console_server ? &*console_server : nullptr;
    std::optional<LiveWindow> window;
    if (line.has_live_window()) window.emplace(run, line, console);
    Pacer pacer;
    try {
        run.load(engine::Statement::script(script));
        while (run.advance()) {
            // Real time does not wait for the renderer. Skipped frames are drawn afterwards.
            const bool draws_now = ahead != nullptr && (is_live || run.external_inputs().is_live()) &&
                                   !(line.is_realtime && ahead->is_behind());
            if (std::optional<Shot> shot = draws_now ? run.take_frame_shot() : std::nullopt)
                ahead->add(std::move(*shot));
            if (!is_live) continue;
            const Director::Active active(run.playing_director());
            if (window && window->is_showing()) {
                wait_in_window(*window, pacer, run.playing_director(), consoles);
                continue;
            }
            const bool is_paced = line.is_realtime && !window && run.playing_scene() != nullptr;
            wait_for_next_tick(is_paced ? pacer.next_tick(run.playing_director()) : Clock::time_point(),
                               consoles, line.is_realtime ? nullptr : ahead);
        }
    } catch (Error& error) {
        run.locate(error);
        if (console_server) console_server->broadcast_error(error.report());
        throw;
    }
}

}  // namespace oscar::app
