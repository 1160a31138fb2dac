#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "base/temporarily.hpp"
#include "classes/cues/core/easing.hpp"
#include "director/clock.hpp"
#include "director/references.hpp"
#include "director/tick_cycle.hpp"

namespace oscar {

/// A stretch of time with actions. Its times are on its own clock, which runs at `rate` times the scene's.
/// Subclasses fill in the hooks and, if they have one, their natural length.
class Cue : public Timed {
public:
    static constexpr const char* class_name = "CUE";

    Cue() = default;

    /// While one lives no cue's times change, so the start of each in a chain of `after:` is worked out once.
    class StartCache {
    public:
        StartCache() : scope_(current, this) {}

    private:
        friend class Cue;
        static inline thread_local StartCache* current = nullptr;
        Temporarily<StartCache*> scope_;
        std::unordered_map<const Cue*, double> starts_;
    };

    /// Infinite where it is not known yet.
    double start() const;
    double length() const {
        const std::optional<double> chosen = duration();
        return chosen ? *chosen : natural_length();
    }
    double end() const { return start() + length(); }
    /// A scene that lists it is starting.
    virtual void prepare();
    virtual bool lasts_as_long_as_scene() const { return false; }
    /// Whether it will end with a stream, which has not ended yet.
    virtual bool waits_for_stream() const { return false; }
    bool is_paced_by_data() const override { return waits_for_stream(); }
    bool was_copied() const { return copied_.flag; }
    bool is_active() const { return state_ == Phase::active; }

    void join_scene() override;
    void advance_clock() override;
    bool keeps_scene_going() const override;
    bool is_due_to_end() const override;
    void close() override;
    std::optional<double> fall_asleep() override;
    void wake_up() override;
    bool is_over() const override { return state_ == Phase::done; }
    void on_made() override;
    void on_deleted() override;
    void trace(Tracer& tracer) const override;
    void restate(Restatement& restatement) const override;

    // For a sequence, which runs a cue on a clock that starts when its turn comes.

    void launch(double outer_pace);
    void run_at(double outer_elapsed, bool closing);
    /// How much of the sequence's time it takes.
    double span() const;
    /// The same, if that stays as it is until `retimings` goes up.
    std::optional<double> steady_span() const;
    static inline thread_local std::uint64_t retimings = 0;

    // For an editor, which places its pictures itself.
    Cue* predecessor() const { return after_().get(); }
    bool has_stated_start() const { return start_.is_set(); }
    double stated_offset() const { return (predecessor() != nullptr ? 0 : start_()) + delay_(); }
    void plan_start(double when) { forced_start_ = when; }

    Slot<std::optional<double>> duration;
    Slot<double> rate{1};

protected:
    virtual double natural_length() const { return infinity; }
    /// Whether its natural length changes only with a call of `retime`.
    virtual bool has_steady_length() const { return false; }
    /// Comes before any change to its times.
    void retime();
    virtual void on_begin() {}
    /// At each active tick, and once more at the end.
    virtual void on_progress() {}
    virtual void on_end() {}
    /// After its end actions or, if it had not begun, in their place.
    virtual void on_over() {}
    /// Asked at each turn once it is due to begin. While the answer is true, it stands still.
    virtual bool must_wait() { return false; }

    bool has_come_up() const { return state_ == Phase::armed && has_reached(clock(), start()); }
    bool is_in_sequence() const { return in_sequence_; }
    bool is_closing() const { return closing_; }
    /// Seconds of its clock for each second of the scene.
    double pace() const { return outer_pace_ * rate(); }
    double elapsed() const { return elapsed_(); }
    /// What `elapsed` will be once it has had its turn in this tick.
    double elapsed_by_clock() const { return std::max(clock() - start(), 0.0); }
    bool has_ease() const { return ease_() != Ease{}; }
    /// Eased.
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

    /// Its time, also while it sleeps.
    double clock() const;
    double ticks_per_unit() const;
    /// The cue whose end decides its start, if that is still open.
    const Cue* awaited() const;
    /// `before` is what it awaits, which starts at `start_before`.
    double start_after(const Cue* before, double start_before) const;
    void rouse();
    void rouse_followers();
    void close_predecessors();
    void tick();
    void step(bool closing);
    bool is_due_to_begin(bool closing);
    void show_progress(bool at_end);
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
    // The positions of those among them that have been queued, so that a tick looks at none that is not due.
    std::size_t queued_actions_ = 0;
    std::multimap<double, std::size_t> coming_actions_;
    std::set<std::size_t> due_actions_;

    Phase state_ = Phase::armed;
    TickCounter counter_;
    std::optional<double> forced_start_;  ///< By `start!` or a sequence.
    std::optional<double> began_at_;
    double ended_at_ = 0;        ///< On its own clock.
    double ended_in_scene_ = 0;  ///< On the scene's.
    std::uint64_t run_ = 0;      ///< The run of a scene in which it last took part.
    double outer_pace_ = 1;
    bool in_sequence_ = false;
    bool closing_ = false;
    bool has_waited_ = false;  ///< To begin.
    CopyMark copied_;
    std::optional<std::int64_t> asleep_since_;  ///< The tick at which `time_` stands.
    std::optional<std::int64_t> woken_at_;      ///< The tick that it has caught up with.
    std::vector<Cue*> sleeping_followers_;      ///< Those `after:` it, which it must rouse when it changes.
    mutable bool is_span_noted_ = false;
};

}  // namespace oscar
