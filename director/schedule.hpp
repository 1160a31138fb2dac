#pragma once

// The running scene's time, its scripts and what they wait for, and the list of objects that it ticks.

#include <map>
#include <optional>
#include <queue>
#include <set>
#include <unordered_map>

#include "director/interpreter.hpp"
#include "director/object.hpp"

namespace oscar::inline director {

class Awaitable;
class TimedCue;

/// One run of a script: a fiber, and what it is waiting for.
class Routine final : public Cell {
public:
    void trace(Tracer& tracer) const override;
    bool has_ended() const { return ended_; }

private:
    friend class Schedule;

    /// How far it has heard an event's signals. That holds until the end of a tick.
    struct Heard {
        std::uint64_t signals = 0;
        std::int64_t until_tick = -1;
    };

    Fiber fiber_;
    Awaitable* owner_ = nullptr;
    std::uint64_t serial_ = 0;
    std::uint64_t wait_number_ = 0;  ///< Tells the wake-ups of this wait from those of earlier ones.
    std::ptrdiff_t still_needed_ = 0;
    std::vector<Value> conditions_;         ///< Blocks that have not been true yet.
    std::map<std::uint64_t, Heard> heard_;  ///< By the events' serials.
    std::int64_t started_at_ = 0;           ///< A tick.
    std::int64_t resumed_at_ = -1;
    double final_time_ = 0;
    bool timed_out_ = false;
    bool needs_user_ = false;  ///< Only the user can end its wait.
    bool ended_ = false;
};

/// A routine's entry in the wait list of an `Awaitable` or an alarm.
struct Waiter {
    Routine* routine;
    std::uint64_t wait_number;
};

/// What `wait` can wait for: an event, a cue, a script.
class Awaitable : public Object {
public:
    Awaitable() = default;
    Awaitable(const Awaitable& original) : Object(original) {}

    /// Whether waiting for it would return at once.
    virtual bool is_over() const { return false; }
    bool outlives_maker() const override { return true; }
    /// Wakes the routines that are waiting for this object.
    void announce();
    /// Also wakes each routine once that comes to wait for it later in this tick.
    void signal();
    /// The number of announcements, and the `Director::next_event_number` of the last.
    std::uint64_t announcements() const { return announcements_; }
    std::uint64_t announced_at() const { return announced_at_; }
    void trace(Tracer& tracer) const override;

    /// Whether it is something that the user does in a live window.
    bool is_user_event = false;

private:
    friend class Schedule;
    std::vector<Waiter> waiters_;
    std::uint64_t announcements_ = 0;
    std::uint64_t announced_at_ = 0;
    std::uint64_t signals_ = 0;
    std::uint64_t earlier_signals_ = 0;                    ///< Those before the tick of the last.
    std::pair<std::uint64_t, std::int64_t> signalled_in_;  ///< A run's number and a tick.
};

class Schedule {
public:
    explicit Schedule(Director& director) : director_(director) {}

    Director& director() const { return director_; }

    // Time. Outside a scene it stands at 0, and ticks are frames at the default rate.

    bool is_running() const { return scene_ != nullptr; }
    /// Null between scenes.
    Object* scene() const { return scene_; }
    /// Tells one run of a scene from another; 0 outside any.
    std::uint64_t run_number() const { return is_running() ? runs_ : 0; }
    std::int64_t tick() const { return tick_; }
    double ticks_per_second() const { return ticks_per_second_; }
    /// How far a trial has gone into the coming tick, from 0 to 1. Otherwise 0.
    double tick_fraction() const { return tick_fraction_; }
    double time() const { return (static_cast<double>(tick_) + tick_fraction_) / ticks_per_second_; }

    /// The time of all scenes so far, which never goes back. Bindings can follow it.
    double total_time() const { return total_time_(); }
    /// Like `total_time`, but reading it makes no binding depend on it.
    double total_time_unobserved() const { return unobserved_total_time_; }

    void begin(Object& scene, double ticks_per_second);
    void advance();
    /// Goes a fraction of the way to the next tick, until the running `Trial` ends.
    void advance_on_trial(double fraction);
    /// Has the scene end before its next frame.
    void cut_short() { is_cut_short_ = true; }
    bool is_cut_short() const { return is_cut_short_; }
    /// Stops whatever is still running.
    void end();

    // Scripts. One that is started outside a scene runs in the next.

    /// `owner` is announced when the task has ended.
    Routine& start(Awaitable& owner, const Value& task);
    void stop(Routine& routine);
    /// Resumes the scripts that are due, oldest first. With `woken_only`, conditions are not asked again.
    void resume_scripts(bool woken_only = false);
    /// The `wait` function.
    Value wait(const Value& awaited, bool for_all, std::optional<double> time_out);
    /// Whether the instruction being carried out is the routine's own, so that it can be suspended.
    bool is_executing(const Routine& routine) const;
    void wake(const Waiter& waiter);
    /// Wakes a routine by the event's last signal, unless it has all that it waited for.
    void wake_by_signal(const Waiter& waiter, const Awaitable& event);
    /// The seconds for which it has run. Bindings can follow them.
    double time_of(const Routine& routine) const;
    /// The owner of the oldest script that is still running, and the span at which it waits.
    std::optional<std::pair<Object*, SourceSpan>> oldest_script() const;
    /// Whether there are scripts, and none can go on until the user does something.
    bool waits_only_for_user() const;

    /// The owners of the scripts that have been started and have not ended.
    std::vector<Object*> script_owners() const;

    // Cues, and anything else that understands `tick!`.

    /// Appends the object to the tick list, unless it is already there.
    void enrol(Object& ticked);
    bool is_enrolled(const Object& object) const { return positions_.contains(&object); }
    /// The run number if the scene ticks it, else 0.
    std::uint64_t run_that_ticks(const Object& object) const {
        return is_enrolled(object) ? run_number() : 0;
    }
    const std::vector<Object*>& enrolled() const { return enrolled_; }
    /// Null if the object at that index of `enrolled` is no cue.
    TimedCue* cue_at(std::size_t position) const { return turns_[position].cue; }
    /// The body of the object's `tick!` method, or null unless a script's class defines it.
    static Block* scripted_tick(const Object& ticked);
    /// Sends it `tick!`, unless it has had this tick's turn.
    void give_turn(const Object& ticked) { give_turn_at(positions_.at(&ticked)); }
    /// The same, by its index in `enrolled`.
    void give_turn_at(std::size_t position);
    /// The indices in `enrolled` of the objects that are awake. Only `put_idle_to_sleep` removes any.
    const std::set<std::size_t>& awake() const { return awake_; }
    /// The indices in `enrolled` of the sleeping cues that have not ended.
    const std::set<std::size_t>& pending() const { return pending_; }
    /// At the end of a tick: stops ticking deleted objects, and cues with nothing to do until they are woken.
    void put_idle_to_sleep();
    /// Does nothing unless the object is asleep.
    void wake_object(const Object& ticked);
    void wake_all_objects();
    /// Empties the list, and gives what was on it.
    std::vector<Object*> take_enrolled();

    /// Warns of a cue that keeps fighting a binding.
    void saw_write_to_bound_slot(const Object& object, const std::string& slot);

    void trace(Tracer& tracer) const;

private:
    struct Alarm {
        double tick;
        Waiter waiter;
        bool is_time_out;
        bool operator<(const Alarm& other) const { return tick > other.tick; }
    };

    struct Turn {
        TimedCue* cue;
        std::int64_t last_tick = -1;
    };
    /// A tick, and the position of the cue to wake then.
    using WakeUp = std::pair<double, std::size_t>;

    void await(Routine& routine, const Value& awaited);
    /// Whether the event has a signal that the routine has yet to hear, which it then has.
    bool hear_signal(Routine& routine, const Awaitable& event) const;
    void set_alarm(Routine& routine, double seconds, bool is_time_out);
    void poll_conditions(Routine& routine);
    void resume(Routine& routine);

    Director& director_;
    Object* scene_ = nullptr;
    bool is_cut_short_ = false;
    std::uint64_t runs_ = 0;
    std::int64_t tick_ = 0;
    double tick_fraction_ = 0;
    double ticks_per_second_ = 24;
    double earlier_time_ = 0;
    Slot<double> total_time_;
    double unobserved_total_time_ = 0;

    std::uint64_t routines_started_ = 0;
    std::map<std::uint64_t, Routine*> routines_;
    std::map<std::uint64_t, Routine*> ready_;
    std::map<std::uint64_t, Routine*> polling_;
    /// Out of time, but resumed last, since another script may still bring what they wait for.
    std::map<std::uint64_t, Routine*> giving_up_;
    std::int64_t resumed_at_ = -1;  ///< The last tick whose scripts have had their turn.
    std::vector<Alarm> alarms_;     ///< A heap, so that a sleeping script costs nothing.
    Routine* current_ = nullptr;

    std::vector<Object*> enrolled_;
    std::vector<Turn> turns_;  ///< One for each of `enrolled_`.
    std::unordered_map<const Object*, std::size_t> positions_;
    std::set<std::size_t> awake_;
    std::set<std::size_t> pending_;
    std::priority_queue<WakeUp, std::vector<WakeUp>, std::greater<>> wake_ups_;
    const Object* ticking_object_ = nullptr;
    std::map<std::tuple<std::uint64_t, std::uint64_t, std::string>, int> bound_writes_;
};

}  // namespace oscar::inline director
