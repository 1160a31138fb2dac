#include "classes/cues/core/cue.hpp"

#include <ranges>
#include <typeinfo>

#include "base/scoped_value.hpp"
#include "director/causes.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/save_instructions.hpp"

namespace oscar::classes {

double Cue::eased_elapsed() const {
    return has_ease() && std::isfinite(length()) ? fraction() * length() : elapsed();
}

void Cue::prepare() {
    const Cue* before = after_().get();
    if (before != nullptr) start();  // throws on a cycle
}

void Cue::rewind() {
    request_wake();
    closing_ = false;
    woken_at_.reset();
    state_ = Phase::armed;
    forced_start_.reset();
    began_at_.reset();
    in_sequence_ = has_waited_ = false;
    outer_rate_ = 1;
    run_number_ = 0;
    time_.set(0);
    elapsed_.set(0);
    fraction_.set(0);
}

void Cue::on_made() {
    asleep_since_.reset();
    sleeping_followers_.clear();
    if (run_number_ != 0 || state_ != Phase::armed) rewind();  // a copy of one that has run
}

void Cue::on_copied(const Object& original, bool is_part, Copier& /*copier*/) {
    const auto& other = static_cast<const Cue&>(original);
    if (is_part && other.forced_start_ && !other.is_over() && director().schedule().is_enrolled(other))
        start_now();
}

void Cue::on_deleted() {
    invalidate_timing();
    state_ = Phase::done;
    announce();
}

void Cue::join_scene() {
    if (run_number_ != 0) rewind();
    run_number_ = director().schedule().run_number();
    director().release(*this);
}

void Cue::advance_clock() {
    if (woken_at_ != director().schedule().tick()) counter_.advance(time_, ticks_per_unit());
}

bool Cue::keeps_scene_going() const {
    if (is_over()) return false;
    const double last = end();
    return std::isfinite(last) ? !has_reached(clock(), last) : waits_for_stream();
}

bool Cue::is_due_to_end() const {
    return !is_over() && has_reached(clock(), end());
}

void Cue::tick() {
    request_wake();
    director().release(*this);
    run_number_ = director().schedule().run_number();
    step(false);
    if (!in_sequence_ && !director().schedule().is_enrolled(*this))
        counter_.advance(time_, resolution().value_or(ticks_per_unit()));
}

void Cue::close() {
    director().release(*this);
    run_last_own_ticks();
    step(true);
    const auto is_pending = [](const TimedAction& timed) { return !timed.to && !timed.has_run; };
    const bool is_open_ended = is_active() && !std::isfinite(length());
    const bool has_more_to_do =
        (state_ == Phase::armed && !began_at_) ||
        (is_open_ended && std::any_of(timed_actions_.begin(), timed_actions_.end(), is_pending));
    if (has_more_to_do && !director().schedule().is_cut_short()) {
        director().warn(Diagnostic("the scene ends before " + description() +
                                   (is_active() ? " reaches its last `at:`" : " starts"))
                            .hint("give the scene a `duration=` that is long enough"),
                        made_at());
    }
    if (is_active()) finish(time_());
}

std::optional<double> Cue::stated_start() const {
    if (!forced_start_ && after_() == Ref<Cue>()) return start_();
    return std::isfinite(start()) ? std::optional(start()) : std::nullopt;
}

/// Gives the `after:` chain its closing step, earliest first. It iterates, as a chain may be very long.
void Cue::close_predecessors() {
    const Schedule& schedule = director().schedule();
    std::vector<Cue*> chain;
    for (const Cue* cue = this; cue->state_ == Phase::armed && !cue->forced_start_; cue = chain.back()) {
        Cue* before = cue->after_().get();
        if (before == nullptr || before->is_over() || !schedule.is_enrolled(*before) ||
            std::exchange(before->closing_, true))
            break;
        chain.push_back(before);
    }
    for (Cue* cue : std::views::reverse(chain)) {
        cue->run_last_own_ticks();
        cue->step(true);
    }
}

bool Cue::is_due_to_begin(bool closing) {
    Schedule& schedule = director().schedule();
    Cue* before = forced_start_ ? nullptr : after_().get();
    // The predecessor ends first, even if it is listed later, since this cue may start from its result.
    if (before != nullptr && schedule.is_enrolled(*before) && !before->is_over()) {
        if (closing) close_predecessors();
        if (before->is_active() && before->is_due_to_end()) schedule.give_turn(*before);
        if (before->state_ == Phase::armed && delay_() >= 0) return false;
    }
    return has_reached(time_(), start());
}

void Cue::step(bool closing) {
    closing_ = closing;
    const ScopedValue cause(director().execution.cause, director().causes().of_turn(*this));
    try {
        const bool is_due = state_ == Phase::armed && is_due_to_begin(closing);
        if ((is_due || is_active()) && must_wait()) {
            has_waited_ = is_due;
            (is_due ? forced_start_ : began_at_) = time_() - (is_due ? 0 : elapsed());
            return;
        }
        if (is_due) {
            began_at_ = std::exchange(has_waited_, false) ? time_() : start();
            state_ = Phase::active;
            wake_followers();
            requeue_timed_actions();
            for (TimedAction& timed : timed_actions_) timed.has_run = false;
            elapsed_.set(std::max(time_() - start(), 0.0));
            fraction_.set(0);
            start_actions_().run(*this, "the start actions");
            if (is_active()) on_begin();
        }
        if (!is_active()) return;
        const bool was_due_to_end = is_due_to_end();
        const double before = elapsed();
        set_progress(was_due_to_end);
        if (elapsed() < before) requeue_timed_actions();
        on_progress();
        // A sequence may only now have found that it is longer.
        const bool ends = was_due_to_end && is_due_to_end();
        run_timed_actions(!ends && !closing);
        if (!is_active()) return;
        if (ends) return finish(end());
        if (!closing) tick_actions_().run(*this, "the tick actions");
    } catch (Error& error) {
        error.locate_if_unknown(made_at().locate());
        throw;
    }
}

void Cue::set_progress(bool at_end) {
    const double whole = length();
    elapsed_.set(at_end ? whole : std::max(time_() - start(), 0.0));
    fraction_.set(at_end ? 1 : ease(elapsed() / whole));
}

void Cue::requeue_timed_actions() {
    queued_actions_ = 0;
    pending_actions_.clear();
    due_actions_.clear();
}

void Cue::run_timed_actions(bool with_spans) {
    // Actions run in the order in which they were given, and by index, since an action may add more.
    for (std::size_t next = 0; is_active();) {
        for (; queued_actions_ < timed_actions_.size(); ++queued_actions_)
            pending_actions_.emplace(timed_actions_[queued_actions_].from, queued_actions_);
        while (!pending_actions_.empty() && has_reached(elapsed(), pending_actions_.begin()->first))
            due_actions_.insert(pending_actions_.extract(pending_actions_.begin()).mapped());
        const auto due = due_actions_.lower_bound(next);
        if (due == due_actions_.end()) return;
        TimedAction& timed = timed_actions_[*due];
        next = *due + 1;
        const bool is_spanning = timed.to && !has_reached(elapsed(), *timed.to);
        if (!is_spanning) due_actions_.erase(due);
        if (timed.to ? with_spans && is_spanning : !std::exchange(timed.has_run, true))
            Action(timed.action).run(*this, timed.to ? "a `during:` action" : "an `at:` action");
    }
}

void Cue::finish(double end_time) {
    const bool had_begun = is_active();
    const Schedule& schedule = director().schedule();
    if (had_begun) on_end();
    wake_followers();
    state_ = Phase::done;
    ended_at_ = end_time;
    ended_in_scene_ = schedule.time() - (time_() - end_time) / effective_rate();
    announce();
    if (had_begun) end_actions_().run(*this, "the end actions");
    on_over();
}

void Cue::launch(double outer_rate) {
    rewind();
    director().release(*this);
    in_sequence_ = true;
    outer_rate_ = outer_rate;
    run_number_ = director().schedule().run_number();
    forced_start_ = start_() + delay_();
}

void Cue::run_at(double outer_elapsed, bool closing) {
    time_.set(outer_elapsed * rate());
    if (!closing) return take_turn([&] { director().send(this, Message{symbol::tick, Suffix::command}); });
    run_last_own_ticks();
    step(true);
}

double Cue::span() const {
    return (is_over() && in_sequence_ ? ended_at_ : start_() + delay_() + length()) / rate();
}

std::optional<double> Cue::constant_span() const {
    const bool is_bound = start_.is_bound() || delay_.is_bound() || duration.is_bound() || rate.is_bound();
    if (is_bound || !(duration() || has_constant_length())) return std::nullopt;
    is_span_cached_ = true;
    return span();
}

void Cue::start_now() {
    invalidate_timing();
    Schedule& schedule = director().schedule();
    if (!schedule.is_enrolled(*this)) {
        rewind();
        time_.set(schedule.time() * rate());
        run_number_ = schedule.run_number();
        schedule.enrol(*this);
    }
    state_ = Phase::armed;
    forced_start_ = time_();
}

void Cue::exit() {
    invalidate_timing();
    if (!is_over()) finish(time_());
}

void Cue::set_time(double when) {
    invalidate_timing();
    const bool goes_back = when < time_() && (is_active() || (is_over() && !has_reached(when, ended_at_)));
    time_.set(when);
    if (!goes_back) return;
    state_ = Phase::armed;
    if (forced_start_ && when < *forced_start_) forced_start_.reset();
}

void Cue::set_start(double when) {
    invalidate_timing();
    start_.set(when);
    after_.set({});
    forced_start_.reset();
    began_at_.reset();
    if (is_over() && !has_reached(time_(), end())) state_ = Phase::armed;
}

void Cue::set_end(double when) {
    if (!std::isfinite(start()))
        throw Error("this cue's start is not known yet, so give it a `duration=` instead");
    if (when < start()) throw Error("a cue cannot end before it starts");
    set_duration(when - start());
}

void Cue::set_duration(std::optional<double> seconds) {
    invalidate_timing();
    duration.set(seconds);
}

void Cue::set_delay(double seconds) {
    invalidate_timing();
    delay_.set(seconds);
}

void Cue::set_rate(double factor) {
    invalidate_timing();
    rate.set(factor);
}

void Cue::follow(const Ref<Cue>& other) {
    invalidate_timing();
    after_.set(other);
}

void Cue::on_save(SaveInstructions& instructions) const {
    const Schedule& schedule = director().schedule();
    if (run_number_ != 0) instructions.omitted_slots.emplace_back("time");
    if (is_active()) instructions.unsaved.emplace_back("how far it has got");
    if (schedule.is_enrolled(*this) && !schedule.is_running()) instructions.send(*this, "start!");
    if (run_number_ == 0 && is_over()) instructions.send_last(*this, "exit!");
    if (const Cue* before = predecessor()) instructions.send(*this, "after:", const_cast<Cue*>(before));
}

void Cue::trace(Tracer& tracer) const {
    TimedCue::trace(tracer);
    after_.trace(tracer);
    tracer.mark(sleeping_followers_);
    for (const TimedAction& timed : timed_actions_) timed.action.trace(tracer);
}

namespace {

/// Scripts see nil for a time that is not known.
template <double (Cue::*Time)() const>
std::optional<double> if_known(const Cue& cue) {
    const double time = (cue.*Time)();
    return std::isfinite(time) ? std::optional(time) : std::nullopt;
}

}  // namespace

void declare_cue(Director& director) {
    const SlotOptions seconds{"seconds"};
    // Until it is used, a cue is kept, so that one which never is can get its warning.
    ClassBuilder<Cue>(director, "OBJECT",
                      "A stretch of time with actions. It is active while start <= time < end.")
        .kept()
        .slot("start", &Cue::start_, &Cue::stated_start, &Cue::set_start,
              "When it becomes active, but for `delay`. Setting it keeps the duration.", seconds)
        .slot("duration", &Cue::duration, &if_known<&Cue::length>, &Cue::set_duration,
              "How long it is active. A plain cue without one lasts to the end of the scene.",
              {"seconds", not_negative})
        .slot("end", &Cue::duration, &if_known<&Cue::end>, &Cue::set_end,
              "When it ends. Setting it changes the duration.", seconds)
        .slot("delay", &Cue::delay_, &Cue::delay_, &Cue::set_delay, "Added to its start.",
              {.unit = "seconds", .is_lazy = true})
        .slot("time", &Cue::time_, &Cue::clock, &Cue::set_time,
              "Its clock. Setting it back arms the cue again.", seconds)
        .slot("rate", &Cue::rate, &Cue::rate, &Cue::set_rate, "How fast its clock runs.",
              {.limits = positive, .is_lazy = true})
        .slot("resolution", &Cue::resolution,
              "Its own ticks in each second of its clock, from its start. With nil, it has the scene's.",
              {.limits = Limits{1e-6, 1e6}})
        .slot("ease", &Cue::ease_, "How `fraction` goes from 0 to 1.")
        .slot("start_actions", &Cue::start_actions_, "Run when it becomes active.")
        .slot("tick_actions", &Cue::tick_actions_, "Run at each tick while it is active.")
        .slot("end_actions", &Cue::end_actions_, "Run when it ends.")
        .alias("start_action", "start_actions")
        .alias("tick_action", "tick_actions")
        .alias("end_action", "end_actions")
        .method("after: cue", &Cue::follow, "Makes it start when another cue ends.")
        .method("at: (elapsed, action)", &Cue::add_action_at, "Runs an action once, so many seconds in.")
        .recorded()
        .method("during: (from, to, action)", &Cue::add_action_during,
                "Runs an action at each tick between two elapsed times.")
        .recorded()
        .method("elapsed?", &Cue::elapsed, "Seconds since its start, as of its last tick.")
        .method("fraction?", &Cue::fraction, "How far along it is, from 0 to 1, after easing.")
        .method("start!", &Cue::start_now, "Starts it now, or with the next scene.")
        .method("exit!", &Cue::exit, "Ends it now.")
        .method("tick!", &Cue::tick, "Does what is due at `time`. The scene sends it.");
    const auto has_fraction_read = [](Cue& cue) {
        return idle_watch(cue.director()).name_usage.has_selector("fraction");
    };
    const auto waits_for_start = [](Cue& cue) -> std::optional<bool> {
        const Director& own = cue.director();
        // An editor and a sequence choose the moment themselves, and count both.
        if (cue.in_sequence_ || cue.stated_offset() == 0 ||
            cue.type().derives_from(*own.find_class("SEGMENT")))
            return true;
        return own.schedule().is_enrolled(cue) ? std::optional(!cue.forced_start_) : std::nullopt;
    };
    IdleRules<Cue>(director)
        .only_if({"start", "delay"}, waits_for_start, "`start!` starts it at once",
                 "list it in a scene's `cues=` or in a SEQUENCE, where it waits")
        .only_if(
            {"start"},
            [](Cue& cue) { return cue.in_sequence_ || cue.start_() == 0 || cue.predecessor() == nullptr; },
            "it comes `after:` another", "`delay=` adds a pause");
    for (const char* name : {"FOLLOW", "FRAMING", "STATE_MACHINE", "SOUND", "SUBTITLE", "PANELS"})
        IdleRules<Cue>(director, name).only_if({"ease"}, has_fraction_read, "nothing goes by its `fraction`");
    const auto has_use_for_ticks = [=](Cue& cue) {
        const Director& own = cue.director();
        const auto is_a = [&](const char* name) { return cue.type().derives_from(*own.find_class(name)); };
        const bool is_passive =
            typeid(cue) == typeid(Cue) || is_a("SEGMENT") || is_a("SOUND") || is_a("SUBTITLE");
        return !is_passive || !cue.tick_actions_().is_empty() || !cue.timed_actions_.empty() ||
               cue.type().definition || !cue.own_selectors().empty() || has_fraction_read(cue) ||
               idle_watch(cue.director()).name_usage.has_selector("elapsed");
    };
    IdleRules<Cue>(director).only_if({"resolution"}, has_use_for_ticks, "it does nothing at its ticks",
                                     "it says how often a cue's `tick_actions` run");
    IdleRules<Cue>(director).only_if(
        {"ease"},
        [=](Cue& cue) {
            const bool is_plain = typeid(cue) == typeid(Cue) || cue.type().name() == "TITLE";
            return !is_plain || has_fraction_read(cue);
        },
        "nothing goes by its `fraction`");
}

}  // namespace oscar::classes
