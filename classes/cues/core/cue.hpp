#pragma once

// CUE, a stretch of time with actions. Its times are on its own clock, which runs at `rate` times the
// scene's. A cue is armed, then active, then done. Subclasses override the hooks (`on_begin`, `on_progress`,
// `on_end` and `on_over`, in that order) and, if they have one, their natural length. An inactive cue may
// sleep, so that the schedule skips its ticks: see cue_clock.cpp.

#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "base/scoped_value.hpp"
#include "classes/cues/core/easing.hpp"
#include "director/clock.hpp"
#include "director/references.hpp"
#include "director/tick_cycle.hpp"

namespace oscar::classes {

class Cue : public TimedCue {
public:
    static constexpr const char* class_name = "CUE";

    Cue() = default;

    /// A scope in which no cue's times may change, so that each start in an `after:` chain is computed once.
    class StartCache {
    public:
        explicit StartCache(Director& director);

    private:
        friend class Cue;
        ScopedValue<StartCache*> scope_;
        std::unordered_map<const Cue*, double> starts_;
    };

    /// The start time, which is infinite while it is not known.
    double start() const;
    double length() const {
        const std::optional<double> chosen = duration();
        return chosen ? *chosen : natural_length();
    }
    double end() const { return start() + length(); }
    /// Called when a scene that lists the cue is starting.
    virtual void prepare();
    virtual bool lasts_as_long_as_scene() const { return false; }
    /// A sound has no say in how long the pictures are.
    virtual bool is_sound() const { return false; }
    /// Whether it holds words that a film must wait for, if it starts and the pictures end at these times.
    virtual bool is_waited_for(double /*start*/, double /*pictures_end*/) const { return false; }
    /// Whether it will end with a stream, which has not ended yet.
    virtual bool waits_for_stream() const { return false; }
    bool is_paced_by_data() const override { return waits_for_stream(); }
    bool was_copied() const { return copied_.flag; }
    bool is_active() const { return state_ == Phase::active; }

    void join_scene() override;
    void advance_clock() override;
    void take_turn(const std::function<void()>& give_tick) override;
    bool keeps_scene_going() const override;
    bool is_due_to_end() const override;
    void close() override;
    std::optional<double> fall_asleep() override;
    void wake_up() override;
    bool is_over() const override { return state_ == Phase::done; }
    void advance_clock_on_trial(double ticks) override;
    void show_moment() override;
    std::optional<double> seconds_to_start() const override;
    void on_made() override;
    void on_copied(const Object& original, bool is_part, Copier& copier) override;
    void on_deleted() override;
    void trace(Tracer& tracer) const override;
    void on_save(SaveInstructions& instructions) const override;

    // For a sequence, which runs a cue on a clock that starts when its turn comes.

    void launch(double outer_rate);
    void run_at(double outer_elapsed, bool closing);
    /// Like `run_at`, for a moment between ticks. Unless `is_launched`, its turn has come since the last
    /// tick.
    void show_moment_at(double outer_elapsed, double outer_rate, bool is_launched);
    /// The cue's delay and length together, in the sequence's time.
    double span() const;
    /// The span, if it will stay the same until `timing_version` increases.
    std::optional<double> constant_span() const;
    /// Counts the timing changes of all the director's cues whose `constant_span` has been asked for.
    std::uint64_t timing_version() const;

    // For an editor, which schedules its segments itself.
    Cue* predecessor() const { return after_().get(); }
    bool has_stated_start() const { return start_.is_set(); }
    double stated_offset() const { return (predecessor() != nullptr ? 0 : start_()) + delay_(); }
    void plan_start(double when) { forced_start_ = when; }

    Slot<std::optional<double>> duration;
    Slot<double> rate{1};
    Slot<std::optional<double>> resolution;

protected:
    virtual double natural_length() const { return infinity; }
    /// Whether the natural length changes only with a call of `invalidate_timing`.
    virtual bool has_constant_length() const { return false; }
    /// Must be called before any change to the cue's times.
    void invalidate_timing();
    virtual void on_begin() {}
    /// At each active tick, and once more at the end.
    virtual void on_progress() {}
    virtual void on_end() {}
    /// Called after the end actions or, if the cue had not begun, instead of them.
    virtual void on_over() {}
    /// Between two ticks, in a `Trial`: gives `Trial::keep` all that its hooks change but slots, and returns
    /// true if `on_begin` and `on_moment` may then run. `begins` if it has become active since the last tick.
    virtual bool enter_trial(bool /*begins*/) { return false; }
    /// Takes the place of `on_progress` there.
    virtual void on_moment() { on_progress(); }
    /// Whether `must_wait` would, or might, hold it.
    virtual bool is_held() const { return false; }
    /// Asked at each turn once the cue is due to begin. While it returns true, the cue is paused.
    virtual bool must_wait() { return false; }

    bool is_ready_to_begin() const { return state_ == Phase::armed && has_reached(clock(), start()); }
    bool is_in_sequence() const { return in_sequence_; }
    bool is_closing() const { return closing_; }
    /// Seconds of its clock for each second of the scene.
    double effective_rate() const { return outer_rate_ * rate(); }
    double elapsed() const { return elapsed_(); }
    /// What `elapsed` will be once it has had its turn in this tick.
    double elapsed_by_clock() const { return std::max(clock() - start(), 0.0); }
    bool has_ease() const { return ease_() != Ease{}; }
    /// Progress from 0 to 1, after easing.
    double fraction() const { return fraction_(); }
    double ease(double linear) const { return eased(ease_(), linear); }
    /// `elapsed`, stretched by the easing.
    double eased_elapsed() const;

private:
    friend void declare_cue(Director& director);

    enum class Phase : std::uint8_t { armed, active, done };

    /// An `at:` has no `to`.
    struct TimedAction {
        double from;
        std::optional<double> to;
        Action action;
        bool has_run = false;
    };

    /// A cue that is only there to be copied gets no warning.
    struct CopyMark {
        CopyMark() = default;
        CopyMark(const CopyMark& original) { original.flag = true; }
        mutable bool flag = false;
    };

    /// What all cues of a director share.
    struct SharedTiming {
        StartCache* start_cache = nullptr;
        std::uint64_t timing_version = 0;
    };

    /// The start, delay and rate from which the length of the cue's sleep is computed.
    std::array<double, 3> sleep_inputs() const;
    /// The cue's time, which is extrapolated while it sleeps.
    double clock() const;
    double ticks_per_unit() const;
    /// The cue whose end decides this one's start. Null if the start is already fixed.
    const Cue* awaited() const;
    /// The start time, given the awaited cue `before` (which may be null) and that cue's own start.
    double start_after(const Cue* before, double start_before) const;
    void request_wake();
    void wake_followers();
    void close_predecessors();
    void tick();
    /// An elapsed time, rounded down to a tick of its `resolution`.
    double at_own_tick(double elapsed_time) const;
    /// Gives it the ticks that are due before its end. False if an action has set its clock.
    bool run_own_ticks(const std::function<void()>& give_tick, bool closing);
    /// At the end of the scene: those that lie between the scene's last tick and now.
    void run_last_own_ticks();
    void step(bool closing);
    bool is_due_to_begin(bool closing);
    void set_progress(bool at_end);
    void requeue_timed_actions();
    void run_timed_actions(bool with_spans);
    void finish(double end_time);
    void rewind();

    void start_now();
    void exit();
    void set_time(double when);
    std::optional<double> stated_start() const;
    void set_start(double when);
    void set_end(double when);
    void set_duration(std::optional<double> seconds);
    void set_delay(double seconds);
    void set_rate(double factor);
    void follow(const Ref<Cue>& other);
    void add_action_at(double when, const Action& action) { timed_actions_.push_back({when, {}, action}); }
    void add_action_during(double from, double to, const Action& action) {
        timed_actions_.push_back({from, to, action});
    }

    Slot<double> start_;
    Slot<double> delay_;
    Slot<double> time_;
    Slot<Ease> ease_;
    Slot<Ref<Cue>> after_;
    Slot<Action> start_actions_;
    Slot<Action> tick_actions_;
    Slot<Action> end_actions_;
    Slot<double> elapsed_;
    Slot<double> fraction_;
    std::vector<TimedAction> timed_actions_;
    // Queues of indices into `timed_actions_`, so that a tick visits only the actions that are due.
    std::size_t queued_actions_ = 0;
    std::multimap<double, std::size_t> pending_actions_;
    std::set<std::size_t> due_actions_;

    Phase state_ = Phase::armed;
    TickCounter counter_;
    std::optional<double> forced_start_;  ///< Set by `start!`, a sequence or an editor.
    std::optional<double> began_at_;
    double ended_at_ = 0;           ///< On its own clock.
    double ended_in_scene_ = 0;     ///< On the scene's clock.
    std::uint64_t run_number_ = 0;  ///< The run of a scene in which it last took part.
    double outer_rate_ = 1;
    bool in_sequence_ = false;
    bool closing_ = false;
    bool has_waited_ = false;  ///< Whether `must_wait` has delayed its beginning.
    CopyMark copied_;
    std::optional<std::int64_t> asleep_since_;  ///< The tick at which `time_` stands.
    std::array<double, 3> inputs_at_sleep_{};
    std::optional<std::int64_t> woken_at_;  ///< The tick to which waking advanced its clock.
    std::vector<Cue*> sleeping_followers_;  ///< Cues `after:` this one, to wake when it changes.
    mutable bool is_span_cached_ = false;
};

}  // namespace oscar::classes
