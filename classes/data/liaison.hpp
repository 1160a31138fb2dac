#pragma once

// LIAISON, the base of objects that bring in data that changes over time. Its `time` is in the data's own
// unit. Whatever drives it (a PLAY, another liaison) uses a driver's time, which `time_scale` and
// `time_offset` map to its own.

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

    void set_time(double when);
    void set_at_end(EndRule rule);
    void set_step(int step);
    int step() const;
    void set_leader(const Ref<Liaison>& other);
    void tick();
    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;

    /// The time of each step that has arrived, in the driver's time.
    std::vector<double> driver_times() const;
    /// The driver's time of the first step after `when`. Waits for that step; infinite if there is none.
    double driver_time_after(double when) const;
    double as_driver_time(double own) const { return (own - time_offset()) / time_scale(); }
    double driver_time() const { return as_driver_time(now()); }
    void drive_to(double when) { set_time(when * time_scale() + time_offset()); }

    /// Notes that a cue of the scene will drive the liaison through this range of the driver's time.
    void expect(double from, double to);
    void reset_scene_plan();
    /// Whether it has several steps, and nothing has ever chosen among them.
    bool was_never_moved() const {
        return has_data() && !was_moved_ && (is_open() || known_times().size() > 1);
    }

    Slot<double> time;
    Slot<double> time_scale{1};
    Slot<double> time_offset;
    Slot<Ref<Liaison>> leader;
    Slot<EndRule> at_end;

    /// The driver's time at which the last PLAY left it, and whether that PLAY's last frame showed it.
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
    Error no_file_error() const;

private:
    Slot<std::optional<double>> ticked_from_;
    Slot<bool> waits_for_stream_;
    TickCounter counter_;
    Range expected_;
    bool was_moved_ = false;
};

}  // namespace oscar::classes
