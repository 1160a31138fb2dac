#include "app/command_line/live_run.hpp"

#include <iostream>

#include "app/console/switchboard.hpp"
#include "base/interrupt.hpp"
#include "base/notices.hpp"
#include "base/temporarily.hpp"
#include "classes/scene/scene.hpp"
#include "engine/session.hpp"
#include "engine/shooting/draw_ahead.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;
using Clock = Console::Clock;

/// Statements that come in one nap are taken together, which costs far less than waking for each.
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
        // It makes up for a short delay, but does not race after a long one.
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

}  // namespace

void run_live(const std::shared_ptr<const Source>& script, const CommandLine& line, Session& session,
              Console& console, DrawAhead& ahead) {
    std::optional<Switchboard> switchboard;
    if (line.listens) switchboard.emplace(*line.listens, session.director.output(), console);
    Pacer pacer;
    Production& production = session.production;
    production.is_live = true;
    // The clock does not wait for the renderer. What is passed over is drawn afterwards.
    if (line.is_realtime && production.draw_ahead)
        production.draw_ahead = [&](Shot shot) { ahead.is_behind() ? void() : ahead.add(std::move(shot)); };
    const Temporarily hook(production.between_ticks, {[&] {
                               const bool is_paced = line.is_realtime && Scene::running() != nullptr;
                               const Clock::time_point due =
                                   is_paced ? pacer.next_tick(Director::current()) : Clock::time_point();
                               std::cout.flush();
                               while (true) {
                                   if (switchboard) switchboard->serve();
                                   check_interrupt();
                                   const Clock::duration left = !line.is_realtime && ahead.is_behind()
                                                                    ? longest_nap
                                                                    : due - Clock::now();
                                   if (left <= 0s) return;
                                   std::this_thread::sleep_for(std::min(left, longest_nap));
                               }
                           }});
    try {
        session.run(script);
    } catch (const Error& error) {
        if (switchboard) switchboard->tell_all(error.report());
        throw;
    }
}

}  // namespace oscar
