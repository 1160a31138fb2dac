#include <ranges>

#include "base/assert.hpp"
#include "classes/cues/core/cue.hpp"
#include "director/director.hpp"

// When a cue starts, and how its clock goes on while it sleeps.

namespace oscar::classes {

Cue::StartCache::StartCache(Director& director)
    : scope_(director.class_state<SharedTiming>().start_cache, this) {}

const Cue* Cue::awaited() const {
    if ((state_ != Phase::armed && began_at_) || forced_start_) return nullptr;
    const Cue* before = after_().get();
    return before != nullptr && before->is_over() && began_at_ ? nullptr : before;
}

double Cue::start() const {
    if (awaited() == nullptr) return start_after(nullptr, 0);
    StartCache* cache =
        SlotBase::binding_is_running() ? nullptr : director().class_state<SharedTiming>().start_cache;
    std::vector<const Cue*> chain;
    const Cue* before = this;
    double known = 0;
    // The walk stops at a cue that is over, whose end is known without its start.
    for (; before != nullptr && (before == this || !before->is_over()); before = before->awaited()) {
        if (cache != nullptr && cache->starts_.contains(before)) {
            known = cache->starts_.at(before);
            break;
        }
        // Any cycle is detected by the time the walk has doubled in length.
        if (!chain.empty() && chain[chain.size() / 2] == before)
            throw Error("cues come `after:` each other in a circle").at(made_at());
        chain.push_back(before);
    }
    for (const Cue* cue : std::views::reverse(chain)) {
        known = cue->start_after(std::exchange(before, cue), known);
        if (cache != nullptr) cache->starts_[cue] = known;
    }
    return known;
}

double Cue::start_after(const Cue* before, double start_before) const {
    if (before == nullptr) {
        if (state_ != Phase::armed && began_at_) return *began_at_;
        if (forced_start_) return *forced_start_;
        return after_().get() == nullptr ? start_() + delay_() : began_at_.value_or(0);
    }
    const Schedule& schedule = director().schedule();
    const bool in_this_scene = before->run_number_ == schedule.run_number();
    // The predecessor's end is unknown until it is started, or its turn in a sequence comes.
    double ending = infinity;
    if (before->is_over()) {
        ending = in_this_scene ? before->ended_in_scene_ : 0;
    } else if (in_this_scene || !schedule.is_running()) {
        ending =
            schedule.time() + (start_before + before->length() - before->clock()) / before->effective_rate();
    }
    return clock() + (ending - schedule.time()) * effective_rate() + delay_();
}

double Cue::ticks_per_unit() const {
    return director().schedule().ticks_per_second() / rate();
}

double Cue::clock() const {
    if (!asleep_since_) return time_();
    const Schedule& schedule = director().schedule();
    schedule.total_time();  // for a binding to follow
    const double ticks = static_cast<double>(schedule.tick() - *asleep_since_) + schedule.tick_fraction();
    return ticks > 0 ? counter_.ahead(time_(), ticks_per_unit(), ticks) : time_();
}

std::array<double, 3> Cue::sleep_inputs() const {
    return {start_.unobserved(), delay_.unobserved(), rate.unobserved()};
}

std::optional<double> Cue::fall_asleep() {
    if (is_active() || in_sequence_ || time_.is_watched() || rate.is_bound()) return std::nullopt;
    const Schedule& schedule = director().schedule();
    double ticks = infinity;
    if (!is_over()) {
        if (start_.is_bound() || delay_.is_bound() || after_().is_unresolved()) return std::nullopt;
        Cue* before = forced_start_ ? nullptr : after_().get();
        if (before == nullptr || before->is_over()) {
            // Wake a tick early, to allow for rounding.
            ticks = ticks_until(start() - clock(), ticks_per_unit()) - 1;
            if (ticks < 2) return std::nullopt;
        } else if (before->is_active() || delay_() < 0 || !schedule.is_enrolled(*before)) {
            return std::nullopt;
        }
        if (before != nullptr) before->sleeping_followers_.push_back(this);
    }
    asleep_since_ = schedule.tick();
    inputs_at_sleep_ = sleep_inputs();
    return ticks;
}

void Cue::wake_up() {
    if (!asleep_since_) return;
    OSCAR_ASSERT(inputs_at_sleep_ == sleep_inputs(), "a cue is retimed before its times change");
    woken_at_ = director().schedule().tick();
    const std::int64_t ticks = *woken_at_ - *std::exchange(asleep_since_, std::nullopt);
    if (ticks > 0) counter_.advance(time_, ticks_per_unit(), ticks);
}

std::uint64_t Cue::timing_version() const {
    return director().class_state<SharedTiming>().timing_version;
}

void Cue::invalidate_timing() {
    if (std::exchange(is_span_cached_, false)) ++director().class_state<SharedTiming>().timing_version;
    wake_followers();
    request_wake();
}

void Cue::request_wake() {
    if (asleep_since_) director().schedule().wake_object(*this);
}

void Cue::wake_followers() {
    for (const Cue* follower : std::exchange(sleeping_followers_, {}))
        director().schedule().wake_object(*follower);
}

}  // namespace oscar::classes
