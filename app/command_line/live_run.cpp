#include "app/command_line/live_run.hpp"

#include <iostream>
#include <thread>

#include "app/command_line/arguments/command_line.hpp"
#include "app/common/terminal.hpp"
#include "app/console/switchboard.hpp"
#include "base/interrupt.hpp"
#include "base/notices.hpp"
#include "director/schedule.hpp"
#include "engine/run.hpp"
#include "engine/shooting/draw_ahead.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;
using Clock = Console::Clock;

/// Statements that arrive during one sleep are handled together, which costs far less than waking for each.
constexpr Clock::duration longest_nap = 4ms;

/// Says when the running scene's ticks are due.
class Pacer {
public:
    Clock::time_point next_tick(Director& director) {
        const Schedule& schedule = director.schedule();
        const auto at = [&](std::int64_t tick) {
            return std::chrono::duration_cast<Clock::duration>(
                std::chrono::duration<double>(static_cast<double>(tick) / schedule.ticks_per_second()));
        };
        const Clock::time_point now = Clock::now();
        // A short delay is made up for; after a long one the clock is reset instead.
        const bool is_late = schedule.tick() > 0 && now - (origin_ + at(schedule.tick())) > 500ms;
        if (is_late)
            director.notices.note(
                Diagnostic("the scene cannot keep up with the clock").at(schedule.scene()->made_at()));
        if (is_late || schedule.tick() == 0) origin_ = now - at(schedule.tick());
        return origin_ + at(schedule.tick() + 1);
    }

private:
    Clock::time_point origin_;
};

/// Serves the consoles at least once, and waits until the next tick is due. Without --realtime it waits for
/// the renderer instead, so that the script still takes statements while its frames are drawn.
void wait_for_next_tick(Clock::time_point due, Switchboard* switchboard, DrawAhead* awaited) {
    std::cout.flush();
    while (true) {
        if (switchboard != nullptr) switchboard->serve();
        check_interrupt();
        const Clock::duration left = awaited != nullptr && awaited->is_behind() ? longest_nap : due - Clock::now();
        if (left <= 0s) return;
        std::this_thread::sleep_for(std::min(left, longest_nap));
    }
}

}  // namespace

void play_script(const std::shared_ptr<const Source>& script, const CommandLine& line, Run& run,
                 Console& console, DrawAhead* ahead) {
    const bool is_live = line.listens || line.is_realtime;
    std::optional<Switchboard> switchboard;
    if (line.listens) switchboard.emplace(*line.listens, run, console);
    Pacer pacer;
    try {
        run.load(Statement::script(script));
        while (run.advance()) {
            // Real time does not wait for the renderer. Skipped frames are drawn afterwards.
            const bool draws_now = ahead != nullptr && (is_live || run.outside().is_live()) &&
                                   !(line.is_realtime && ahead->is_behind());
            if (std::optional<Shot> shot = draws_now ? run.take_frame_shot() : std::nullopt)
                ahead->add(std::move(*shot));
            if (!is_live) continue;
            const Director::Active active(run.playing_director());
            const bool is_paced = line.is_realtime && run.playing_scene() != nullptr;
            wait_for_next_tick(is_paced ? pacer.next_tick(run.playing_director()) : Clock::time_point(),
                               switchboard ? &*switchboard : nullptr, line.is_realtime ? nullptr : ahead);
        }
    } catch (const Error& error) {
        if (switchboard) switchboard->tell_all(error.report());
        throw;
    }
}

}  // namespace oscar
