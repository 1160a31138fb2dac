#include "classes/cues/core/cue.hpp"
#include "director/director.hpp"

// What a cue does at a moment between two ticks. The trial that is running takes all of it back.

namespace oscar::classes {

void Cue::advance_clock_on_trial(double ticks) {
    time_.set(counter_.ahead(time_(), ticks_per_unit(), ticks));
}

std::optional<double> Cue::seconds_to_start() const {
    if (state_ != Phase::armed) return std::nullopt;
    return (start() - time_()) / effective_rate();
}

void Cue::show_moment() {
    if (is_over() || is_held() || Schedule::scripted_tick(*this) != nullptr) return;
    const bool begins = state_ == Phase::armed;
    if (begins) {
        // Start actions may set the cue up, so one that has any waits for the tick.
        if (!is_ready_to_begin() || !start_actions_().is_empty()) return;
        Trial::keep(began_at_, state_);
        began_at_ = start();
        state_ = Phase::active;
    }
    const bool has_hooks = enter_trial(begins);
    if (begins && has_hooks) {
        elapsed_.set(elapsed_by_clock());
        on_begin();
    }
    const double now = time_();
    const bool is_stepped = resolution() && !is_due_to_end();
    if (is_stepped) time_.set(start() + at_own_tick(now - start()));
    set_progress(is_due_to_end());
    if (has_hooks) on_moment();
    if (is_stepped) time_.set(now);
}

void Cue::show_moment_at(double outer_elapsed, double outer_rate, bool is_launched) {
    if (!is_launched) {
        Trial::keep(state_, began_at_, forced_start_, in_sequence_, outer_rate_);
        state_ = Phase::armed;
        began_at_.reset();
        forced_start_ = start_() + delay_();
        in_sequence_ = true;
        outer_rate_ = outer_rate;
    }
    time_.set(outer_elapsed * rate());
    show_moment();
}

}  // namespace oscar::classes
