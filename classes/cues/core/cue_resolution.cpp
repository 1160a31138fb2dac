#include "classes/cues/core/cue.hpp"
#include "director/director.hpp"

// The turns of a cue that has a `resolution`. Its ticks are counted from its own start, and for each of them
// its clock is set back to that tick's time.

namespace oscar::classes {

double Cue::at_own_tick(double elapsed_time) const {
    return std::floor((elapsed_time + time_tolerance) * *resolution()) / *resolution();
}

void Cue::take_turn(const std::function<void()>& give_tick) {
    if (!resolution()) return give_tick();
    const bool was_armed = state_ == Phase::armed;
    if (is_over() || (was_armed && !is_due_to_begin(false))) return give_tick();
    if (!run_own_ticks(give_tick, false)) return;
    if (state_ == Phase::armed || is_due_to_end()) give_tick();
}

bool Cue::run_own_ticks(const std::function<void()>& give_tick, bool closing) {
    const double now = time_();
    for (double last = -infinity; resolution() && !is_over();) {
        const double due = start() + (is_active() ? at_own_tick(elapsed()) + 1 / *resolution() : 0);
        const bool has_come = closing ? !has_reached(due, now) : has_reached(now, due);
        if (!has_come || due <= last || has_reached(due, end())) break;
        spend_steps();
        // A start that follows another cue is worked out from the clock, which is about to be wrong.
        const bool pins_start = state_ == Phase::armed && !forced_start_;
        if (pins_start) forced_start_ = due;
        time_.set(last = due);
        give_tick();
        if (pins_start && state_ != Phase::armed) forced_start_.reset();
        if (time_() != due) return false;
        time_.set(now);
    }
    return true;
}

void Cue::run_last_own_ticks() {
    if (!resolution() || is_over() || (!is_active() && !is_due_to_begin(true))) return;
    run_own_ticks([&] { director().send(this, Message{symbol::tick, Suffix::command}); }, true);
}

}  // namespace oscar::classes
