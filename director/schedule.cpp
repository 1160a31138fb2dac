#include "director/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/assert.hpp"
#include "base/scoped_value.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/client_code.hpp"
#include "director/clock.hpp"
#include "director/director.hpp"
#include "director/references.hpp"
#include "director/tick_cycle.hpp"

namespace oscar::inline director {

void Routine::trace(Tracer& tracer) const {
    fiber_.trace(tracer);
    tracer.mark(owner_);
    tracer.mark(conditions_);
}

void Awaitable::announce() {
    SlotBase::forbid_in_binding("signal");
    ++announcements_;
    announced_at_ = director().next_event_number();
    for (const Waiter& waiter : std::exchange(waiters_, {})) director().schedule().wake(waiter);
}

void Awaitable::signal() {
    SlotBase::forbid_in_binding("signal");
    Schedule& schedule = director().schedule();
    const std::pair now(schedule.run_number(), schedule.tick());
    if (std::exchange(signalled_in_, now) != now) earlier_signals_ = signals_;
    ++signals_;
    for (const Waiter& waiter : std::exchange(waiters_, {})) schedule.wake_by_signal(waiter, *this);
    announce();
}

void Awaitable::trace(Tracer& tracer) const {
    Object::trace(tracer);
    for (const Waiter& waiter : waiters_) tracer.mark(waiter.routine);
}

void Schedule::begin(Object& scene, double ticks_per_second) {
    scene_ = &scene;
    ++runs_;
    ticks_per_second_ = ticks_per_second;
    earlier_time_ = total_time_();
}

void Schedule::advance() {
    ++tick_;
    unobserved_total_time_ = earlier_time_ + time();
    total_time_.set(unobserved_total_time_);
    for (; !wake_ups_.empty() && wake_ups_.top().first <= static_cast<double>(tick_); wake_ups_.pop())
        wake_object(*enrolled_[wake_ups_.top().second]);
}

void Schedule::advance_on_trial(double fraction) {
    OSCAR_ASSERT(Trial::is_running(), "only a trial goes between ticks");
    Trial::keep(tick_fraction_, unobserved_total_time_);
    tick_fraction_ = fraction;
    unobserved_total_time_ = earlier_time_ + time();
    total_time_.set(unobserved_total_time_);
}

void Schedule::end() {
    while (!routines_.empty()) stop(*routines_.begin()->second);
    take_enrolled();
    alarms_.clear();
    bound_writes_.clear();
    current_ = nullptr;
    ticking_object_ = nullptr;
    scene_ = nullptr;
    is_cut_short_ = false;
    tick_ = 0;
    resumed_at_ = -1;
    ticks_per_second_ = default_fps;
}

Routine& Schedule::start(Awaitable& owner, const Value& task) {
    SlotBase::forbid_in_binding("start a script");
    auto* routine = director_.heap.make<Routine>();
    routine->owner_ = &owner;
    routine->started_at_ = tick_;
    routine->serial_ = ++routines_started_;
    routines_[routine->serial_] = ready_[routine->serial_] = routine;
    try {
        director_.interpreter().prepare(routine->fiber_, task);
    } catch (const Error&) {
        stop(*routine);  // it is out of steps, and has nothing to resume
        throw;
    }
    return *routine;
}

void Schedule::stop(Routine& routine) {
    if (routine.ended_) return;
    routine.final_time_ = time_of(routine);
    routine.ended_ = true;
    ++routine.wait_number_;
    for (auto* list : {&routines_, &ready_, &polling_, &giving_up_}) list->erase(routine.serial_);
    routine.owner_->announce();
}

void Schedule::wake(const Waiter& waiter) {
    Routine& routine = *waiter.routine;
    if (waiter.wait_number == routine.wait_number_ && --routine.still_needed_ <= 0)
        ready_[routine.serial_] = &routine;
}

void Schedule::wake_by_signal(const Waiter& waiter, const Awaitable& event) {
    Routine& routine = *waiter.routine;
    if (waiter.wait_number != routine.wait_number_ || routine.still_needed_ <= 0) return;
    // If it resumes only in the next tick, it may still hear the other signals of this one.
    routine.heard_[event.serial()] = {event.signals_, resumed_at_ == tick_ ? tick_ + 1 : tick_};
    wake(waiter);
}

bool Schedule::hear_signal(Routine& routine, const Awaitable& event) const {
    const auto heard = routine.heard_.find(event.serial());
    const bool is_new = event.signalled_in_ == std::pair(run_number(), tick_);
    const std::uint64_t so_far = heard != routine.heard_.end() && heard->second.until_tick >= tick_
                                     ? heard->second.signals
                                     : (is_new ? event.earlier_signals_ : event.signals_);
    if (so_far >= event.signals_) return false;
    routine.heard_[event.serial()] = {so_far + 1, tick_};
    return true;
}

double Schedule::time_of(const Routine& routine) const {
    if (routine.ended_) return routine.final_time_;
    total_time();  // for a binding to follow
    return (static_cast<double>(tick_ - routine.started_at_) + tick_fraction_) / ticks_per_second_;
}

void Schedule::resume_scripts(bool woken_only) {
    while (!alarms_.empty() && alarms_.front().tick <= static_cast<double>(tick_)) {
        std::pop_heap(alarms_.begin(), alarms_.end());
        const Alarm alarm = alarms_.back();
        alarms_.pop_back();
        Routine& routine = *alarm.waiter.routine;
        if (!alarm.is_time_out) {
            wake(alarm.waiter);
        } else if (alarm.waiter.wait_number == routine.wait_number_) {
            giving_up_[routine.serial_] = &routine;
        }
    }
    if (!woken_only) ready_.insert(polling_.begin(), polling_.end());
    while (!ready_.empty() || !giving_up_.empty()) {
        if (ready_.empty())
            ready_.insert(giving_up_.extract(giving_up_.begin())).position->second->timed_out_ = true;
        Routine& routine = *ready_.begin()->second;
        ready_.erase(ready_.begin());
        try {
            resume(routine);
        } catch (Error& error) {
            error.add_context("in the script of " + routine.owner_->description());
            throw;
        }
    }
    resumed_at_ = tick_;
}

void Schedule::resume(Routine& routine) {
    current_ = &routine;
    try {
        poll_conditions(routine);
    } catch (const Error& error) {
        if (!report_to_client(director_, routine.fiber_.current_span().client(), error)) throw;
        stop(routine);
    }
    if (!routine.ended_ && (routine.still_needed_ <= 0 || routine.timed_out_)) {
        ++routine.wait_number_;
        routine.conditions_.clear();
        polling_.erase(routine.serial_);
        ready_.erase(routine.serial_);
        giving_up_.erase(routine.serial_);
        if (routine.resumed_at_ != tick_)
            std::erase_if(routine.heard_, [&](const auto& entry) { return entry.second.until_tick < tick_; });
        routine.resumed_at_ = tick_;
        if (director_.interpreter().resume(routine.fiber_, Value::boolean(routine.still_needed_ <= 0)))
            stop(routine);
    }
    current_ = nullptr;
}

void Schedule::poll_conditions(Routine& routine) {
    for (std::size_t i = 0; i < routine.conditions_.size() && routine.still_needed_ > 0;) {
        Block& condition = *routine.conditions_[i].as<Block>();
        if (is_true(director_.interpreter().call(condition, condition.self, {}))) {
            routine.conditions_.erase(routine.conditions_.begin() + static_cast<std::ptrdiff_t>(i));
            --routine.still_needed_;
        } else {
            ++i;
        }
    }
}

bool Schedule::is_executing(const Routine& routine) const {
    return director_.interpreter().running() == &routine.fiber_;
}

Value Schedule::wait(const Value& awaited, bool for_all, std::optional<double> time_out) {
    SlotBase::forbid_in_binding("wait");
    if (current_ == nullptr || !is_executing(*current_)) {
        throw Error("`wait` works only in a script").hint("put it in the `run=` of a SCRIPT or of the SCENE");
    }
    Routine& routine = *current_;
    if (routine.ended_) return Value::suspension();
    std::vector<Value> targets;
    for_each_inside(awaited, [&](const Value& target) { targets.push_back(plain_value(target)); });

    ++routine.wait_number_;
    routine.conditions_.clear();
    routine.timed_out_ = false;
    routine.still_needed_ = for_all ? std::ssize(targets) : 1;
    for (const Value& target : targets) await(routine, target);
    poll_conditions(routine);
    if (routine.still_needed_ <= 0 || (time_out && ticks_until(*time_out, ticks_per_second_) <= 0)) {
        ++routine.wait_number_;
        return Value::boolean(routine.still_needed_ <= 0);
    }
    if (time_out) set_alarm(routine, *time_out, true);
    const auto user_events = std::ranges::count_if(targets, [](const Value& target) {
        const auto* event = dynamic_cast<const Awaitable*>(target.as<Object>());
        return event != nullptr && event->is_user_event;
    });
    routine.needs_user_ = !time_out && user_events > 0 && (for_all || user_events == std::ssize(targets));
    if (!routine.conditions_.empty()) polling_[routine.serial_] = &routine;
    return Value::suspension();
}

void Schedule::await(Routine& routine, const Value& awaited) {
    if (awaited.is(Type::block)) return routine.conditions_.push_back(awaited);
    if (auto* target = dynamic_cast<Awaitable*>(awaited.as<Object>())) {
        // Waits that ended otherwise would pile up on an event that never comes.
        if (std::vector<Waiter>& all = target->waiters_; all.size() == all.capacity()) {
            std::erase_if(all,
                          [](const Waiter& one) { return one.wait_number != one.routine->wait_number_; });
            all.reserve(2 * all.size());
        }
        // Once `wait_any` has what it needs, other signals are left for the next wait.
        if (!target->is_over() && (routine.still_needed_ <= 0 || !hear_signal(routine, *target)))
            return target->waiters_.push_back({&routine, routine.wait_number_});
    } else if (const auto seconds = Convert<double>::from(awaited)) {
        if (ticks_until(*seconds, ticks_per_second_) > 0) return set_alarm(routine, *seconds, false);
    } else {
        throw wrong_type("`wait`", "seconds, an event, a cue, a script or a block", awaited)
            .hint(awaited.is(Type::boolean) ? "to wait for a condition, make it a block: `wait(|| x > 1)`"
                                            : "");
    }
    --routine.still_needed_;
}

void Schedule::set_alarm(Routine& routine, double seconds, bool is_time_out) {
    const double due = static_cast<double>(tick_) + ticks_until(seconds, ticks_per_second_);
    alarms_.push_back({due, {&routine, routine.wait_number_}, is_time_out});
    std::push_heap(alarms_.begin(), alarms_.end());
}

std::optional<std::pair<Object*, SourceSpan>> Schedule::oldest_script() const {
    if (routines_.empty()) return std::nullopt;
    const Routine& routine = *routines_.begin()->second;
    return std::pair(routine.owner_, routine.fiber_.current_span());
}

bool Schedule::waits_only_for_user() const {
    return !routines_.empty() && ready_.empty() &&
           std::ranges::all_of(routines_, [](const auto& entry) { return entry.second->needs_user_; });
}

void Schedule::enrol(Object& ticked) {
    OSCAR_ASSERT(&ticked.director() == &director_, "the objects of one run never reach another");
    if (!positions_.try_emplace(&ticked, enrolled_.size()).second) return;
    turns_.push_back({dynamic_cast<TimedCue*>(&ticked)});
    awake_.insert(awake_.end(), enrolled_.size());
    enrolled_.push_back(&ticked);
}

std::vector<Object*> Schedule::script_owners() const {
    std::vector<Object*> owners;
    owners.reserve(routines_.size());
    for (const auto& [serial, routine] : routines_) owners.push_back(routine->owner_);
    return owners;
}

Block* Schedule::scripted_tick(const Object& ticked) {
    const Member* member = ticked.type().find(symbol::tick);
    const MethodInfo* method = member != nullptr ? member->method(Suffix::command) : nullptr;
    return method != nullptr ? method->body : nullptr;
}

void Schedule::put_idle_to_sleep() {
    std::erase_if(awake_, [&](std::size_t position) {
        Object& ticked = *enrolled_[position];
        if (ticked.is_deleted()) return true;
        if (!ticked.is_ordinary() || scripted_tick(ticked) != nullptr) return false;
        TimedCue* cue = cue_at(position);
        const std::optional<double> ticks = cue != nullptr ? cue->fall_asleep() : std::nullopt;
        if (!ticks) return false;
        if (!cue->is_over()) pending_.insert(position);
        if (std::isfinite(*ticks)) wake_ups_.emplace(static_cast<double>(tick_) + *ticks, position);
        return true;
    });
}

void Schedule::wake_object(const Object& ticked) {
    const auto found = positions_.find(&ticked);
    if (found == positions_.end() || !awake_.insert(found->second).second) return;
    pending_.erase(found->second);
    if (TimedCue* cue = cue_at(found->second)) cue->wake_up();
}

void Schedule::wake_all_objects() {
    // By position, since a binding that sees a clock catch up may enrol more.
    // NOLINTNEXTLINE(modernize-loop-convert)
    for (std::size_t i = 0; i < enrolled_.size(); ++i) wake_object(*enrolled_[i]);
    wake_ups_ = {};
}

void Schedule::give_turn_at(std::size_t position) {
    Object& ticked = *enrolled_[position];
    TimedCue* const cue = cue_at(position);
    if (std::exchange(turns_[position].last_tick, tick_) == tick_ || ticked.is_deleted()) return;
    const ScopedValue cause(director_.execution.cause, director_.causes().of_turn(ticked));
    const Object* outer = std::exchange(ticking_object_, &ticked);
    // A script's own method is called at once, which spares thousands of actors a task each.
    Block* body = ticked.is_ordinary() ? scripted_tick(ticked) : nullptr;
    try {
        const auto give_tick = [&] {
            body != nullptr ? director_.interpreter().call(*body, &ticked, {})
                            : director_.send(&ticked, Message{symbol::tick, Suffix::command});
        };
        cue != nullptr ? cue->take_turn(give_tick) : give_tick();
    } catch (const Error& error) {
        if (!report_to_client(director_, ticked.made_at().client(), error)) throw;
        if (!ticked.is_deleted()) director_.remove(ticked);
    }
    ticking_object_ = outer;
}

std::vector<Object*> Schedule::take_enrolled() {
    wake_all_objects();
    turns_.clear();
    positions_.clear();
    awake_.clear();
    return std::exchange(enrolled_, {});
}

void Schedule::saw_write_to_bound_slot(const Object& object, const std::string& slot) {
    constexpr int writes_before_warning = 3;
    if (ticking_object_ == nullptr) return;
    if (++bound_writes_[{ticking_object_->serial(), object.serial(), slot}] != writes_before_warning) return;
    director_.warn(Diagnostic(fmt::format("{} keeps setting `{}` of {}, which is bound",
                                          ticking_object_->description(), slot, object.description()))
                       .hint(fmt::format("the two will fight; end the binding with `unbind: \"{}\"`", slot)),
                   ticking_object_->made_at());
}

void Schedule::trace(Tracer& tracer) const {
    for (const auto& [serial, routine] : routines_) tracer.mark(routine);
    for (const Alarm& alarm : alarms_) tracer.mark(alarm.waiter.routine);
    tracer.mark(current_);
    tracer.mark(scene_);
    tracer.mark(enrolled_);
}

}  // namespace oscar::inline director
