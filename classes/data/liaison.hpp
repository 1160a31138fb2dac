#pragma once

// LIAISON, the base of objects that bring in data that changes over time. Its `time` is in the data's own
// unit. Whatever drives it (a PLAY, another liaison) uses a driver's time, which `time_scale` and
// `time_offset` map to its own. shared_clock.hpp lines up logs that have stamps.

#include <span>

#include "classes/cast/actor.hpp"
#include "director/clock.hpp"
#include "stage/step_times.hpp"

namespace oscar::classes {

/// What a liaison shows before its first step and after its last.
enum class EndRule : std::uint8_t { hold, hide, loop };
inline std::vector<std::string> names_of(EndRule /*tag*/) {
    return {"hold", "hide", "loop"};
}

/// The clock of a log whose times are in seconds.
struct LogClock {
    std::optional<long double> origin;  ///< The stamp that has become time 0. Unset if times are the file's.
    bool is_stream = false;
};

class Liaison : public Object {
public:
    static constexpr const char* class_name = "LIAISON";

    /// The times of the steps that have arrived: ascending, and at least one. Throws if there is no file.
    virtual std::span<const double> known_times() const = 0;
    /// Whether its data is a stream that may bring more steps.
    virtual bool is_open() const = 0;
    /// Waits for one more step. False if there is none.
    virtual bool pull() const = 0;
    virtual bool has_data() const = 0;
    /// The unit of time, such as "ps" or "step". Empty where the data does not say.
    virtual std::string time_unit() const = 0;
    virtual bool is_seen_among(const std::vector<Actor*>& actors) const = 0;
    /// Whether its times are those of a film, so that a PLAY keeps their pace unless told otherwise.
    virtual bool keeps_film_time() const { return false; }
    /// Whether it goes on past its last known time for as long as it is driven.
    virtual bool is_endless() const { return false; }
    /// Nothing unless its times may be stamps. It must have data.
    virtual std::optional<LogClock> log_clock() const { return std::nullopt; }
    /// The liaison whose rows it shows, as a robot does its TABLE's. Playing either plays both.
    virtual Liaison* partner() const { return nullptr; }
    /// Called when a scene is starting, after its cues have said what they will play.
    virtual void prepare() {}

    /// The times of all steps. Waits for a stream's end.
    std::span<const double> times() const { return times_up_to(infinity); }
    /// The known times, after waiting until a stream has reached `when` or has ended.
    std::span<const double> times_up_to(double when) const;
    /// `time`, which for a stream that nothing has moved is that of its first step.
    double now() const { return waits_for_stream_() ? known_times().front() : time(); }
    /// The time whose state is applied. After `tick!` it is one tick behind `time`.
    double shown_time() const;
    /// Whether the shown time is outside the data, and `at_end` says to hide there.
    bool is_hidden() const;
    bool is_played() const { return !expected_.empty(); }
    bool has_time_offset() const { return time_offset() != 0 || time_offset.is_set(); }

    void set_time(double when);
    void set_at_end(EndRule rule);
    void set_step(int step);
    int step() const;
    void set_leader(const Ref<Liaison>& other);
    void tick();
    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;

    /// Notes that a cue of the scene will drive the liaison through this range of its time.
    void expect(double from, double to);
    /// Called as a PLAY of it begins, which may be one that the scene did not know of at its start.
    void begin_play();
    void reset_scene_plan();
    /// Of each liaison and its partner, makes the one that the running scene leaves idle follow the other.
    static void tie_partners(Director& director);
    /// Whether it has several steps, and nothing has ever chosen among them.
    bool was_never_moved() const {
        return has_data() && !was_moved_ && (is_open() || known_times().size() > 1);
    }

    Slot<double> time;
    Slot<double> time_scale{1};
    Slot<double> time_offset;
    Slot<Ref<Liaison>> leader;
    Slot<EndRule> at_end;

    /// The time at which the last PLAY left it, and whether that PLAY's last frame showed it.
    struct PlayStop {
        double time;
        bool was_shown;
    };
    std::optional<PlayStop> last_play_stop;
    std::optional<PlayStop> planned_play_stop;  ///< The stop predicted while a scene is being prepared.

protected:
    /// Where `shown_time` lies among the steps.
    Moment moment() const;
    /// The index of a step, counted from the end if it is negative. Throws if there is no such step.
    std::size_t resolve_step(int step) const;
    /// Whether it has a stream of which nothing has been needed yet.
    bool waits_for_stream() const { return waits_for_stream_(); }
    /// Applies the state at `shown_time` to whatever it drives.
    virtual void apply() {}
    /// Call after opening a file: goes to its first step, unless a time was chosen.
    void on_file_opened(bool is_stream);
    /// The first and last step that the scene will show; all, if no cue has said. Of a stream, those so far.
    virtual std::pair<std::size_t, std::size_t> played_steps() const;
    /// The range of times that the scene will show; all, if no cue has said.
    Range played_times() const;
    /// Whether the running scene plays or ticks it, or a liaison that it follows.
    bool is_driven() const;
    Error no_file_error() const;

private:
    /// `owner` is the one that may end the binding, or nil.
    void bind_time(const std::function<const Liaison*()>& followed, const Value& kept, const Value& owner);
    void line_up_ticked_logs() const;

    /// Counts each `set_time`, so that a follower that was set aside comes back even if this one stays put.
    Slot<std::uint64_t> moves_;
    Slot<std::optional<double>> ticked_from_;
    Slot<bool> waits_for_stream_;
    TickCounter counter_;
    Range expected_;
    bool was_moved_ = false;
    bool has_begun_play_ = false;
};

}  // namespace oscar::classes
