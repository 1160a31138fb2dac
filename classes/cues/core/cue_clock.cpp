#include <ranges>

#include "classes/cues/core/cue.hpp"
#include "director/director.hpp"

// When a cue starts, and how its clock goes on while it sleeps.

namespace oscar {

const Cue* Cue::awaited() const {
    if ((state_ != Phase::armed && began_at_) || forced_start_) return nullptr;
    const Cue* before = after_().get();
    return before != nullptr && before->is_over() && began_at_ ? nullptr : before;
}

double Cue::start() const {
    if (awaited() == nullptr) return start_after(nullptr, 0);
    StartCache* cache = Tracked::binding_is_running() ? nullptr : StartCache::current;
    std::vector<const Cue*> chain;
    const Cue* before = this;
    double known = 0;
    // One that is over needs no start to tell when it ended.
    for (; before != nullptr && (before == this || !before->is_over()); before = before->awaited()) {
        if (cache != nullptr && cache->starts_.contains(before)) {
            known = cache->starts_.at(before);
            break;
        }
        // A circle is met again by the time the walk has doubled in length.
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
    const bool in_this_scene = before->run_ == schedule.run_number();
    // Its clock stands still until it is started, or its turn in a sequence comes.
    double ending = infinity;
    if (before->is_over()) {
        ending = in_this_scene ? before->ended_in_scene_ : 0;
    } else if (in_this_scene || !schedule.is_running()) {
        ending = schedule.time() + (start_before + before->length() - before->clock()) / before->pace();
    }
    return clock() + (ending - schedule.time()) * pace() + delay_();
}

double Cue::ticks_per_unit() const {
    return director().schedule().ticks_per_second() / rate();
}

double Cue::clock() const {
    if (!asleep_since_) return time_();
    const Schedule& schedule = director().schedule();
    schedule.total_time();  // for a binding to follow
    const std::int64_t ticks = schedule.tick() - *asleep_since_;
    return ticks > 0 ? counter_.ahead(time_(), ticks_per_unit(), ticks) : time_();
}

std::optional<double> Cue::fall_asleep() {
    if (is_active() || in_sequence_ || time_.is_watched() || rate.is_bound()) return std::nullopt;
    const Schedule& schedule = director().schedule();
    double ticks = infinity;
    if (!is_over()) {
        if (start_.is_bound() || delay_.is_bound() || after_().is_unmade()) return std::nullopt;
        Cue* before = forced_start_ ? nullptr : after_().get();
        if (before == nullptr || before->is_over()) {
            // A tick early, for fear of rounding.
            ticks = ticks_until(start() - clock(), ticks_per_unit()) - 1;
            if (ticks < 2) return std::nullopt;
        } else if (before->is_active() || delay_() < 0 || !schedule.is_enrolled(*before)) {
            return std::nullopt;
        }
        if (before != nullptr) before->sleeping_followers_.push_back(this);
    }
    asleep_since_ = schedule.tick();
    return ticks;
}

void Cue::wake_up() {
    if (!asleep_since_) return;
    woken_at_ = director().schedule().tick();
    const std::int64_t ticks = *woken_at_ - *std::exchange(asleep_since_, std::nullopt);
    if (ticks > 0) counter_.advance(time_, ticks_per_unit(), ticks);
}

void Cue::retime() {
    if (std::exchange(is_span_noted_, false)) ++retimings;
    rouse_followers();
    rouse();
}

void Cue::rouse() {
    if (asleep_since_) director().schedule().rouse(*this);
}

void Cue::rouse_followers() {
    for (const Cue* follower : std::exchange(sleeping_followers_, {})) director().schedule().rouse(*follower);
}

}  // namespace oscar
