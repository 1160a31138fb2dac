#pragma once

#include <span>

#include "classes/cast/actor.hpp"
#include "director/time/clock.hpp"

namespace oscar {

/// What brings in data that changes over time. Its `time` is in the data's own unit. Whatever drives it (a
/// PLAY, another liaison) speaks of a driver's time, which `time_scale` and `time_offset` map to its own.
class Liaison : public Object {
public:
    static constexpr const char* class_name = "LIAISON";

    /// They ascend, and there is at least one. An error if it has no file.
    virtual std::span<const double> times() const = 0;
    virtual bool has_data() const = 0;
    virtual bool is_seen_among(const std::vector<Actor*>& actors) const = 0;
    /// A scene is starting, and its cues have said what they will play.
    virtual void prepare() {}

    void set_time(double when);
    void set_step(int step);
    int step() const;
    void set_leader(const Ref<Liaison>& other);
    void tick();
    void on_made() override;

    /// The time of each step, as its driver counts.
    std::vector<double> driver_times() const;
    double driver_time() const { return (time() - time_offset()) / time_scale(); }
    void drive_to(double when) { set_time(when * time_scale() + time_offset()); }

    /// A cue of the scene will drive it through these times.
    void expect(double from, double to);
    void forget_scene();
    /// Whether it has several steps, and nothing has ever chosen among them.
    bool has_stood_still() const { return has_data() && times().size() > 1 && !was_moved_; }

    Slot<double> time;
    Slot<double> time_scale{1};
    Slot<double> time_offset;
    Slot<Ref<Liaison>> leader;

    /// The driver's time at which the last PLAY left it, and whether that PLAY's last frame showed it.
    struct Pause {
        double time;
        bool was_shown;
    };
    std::optional<Pause> left_by_play;
    std::optional<Pause> planned_pause;  ///< The same, foreseen while a scene is being prepared.

protected:
    /// The time whose state is applied. After `tick!` it is one tick behind `time`.
    double shown_time() const;
    /// Applies the state at `shown_time` to whatever it drives.
    virtual void apply() {}
    /// A file has been opened: goes to its first step, unless a time was chosen.
    void start_over();
    /// The first and last step that the scene will show; all, if no cue has said.
    std::pair<std::size_t, std::size_t> played_steps() const;
    bool is_played() const { return !expected_.empty(); }
    Error needs_file() const;

private:
    Slot<std::optional<double>> ticked_from_;
    TickCounter counter_;
    Range expected_;
    bool was_moved_ = false;
};

}  // namespace oscar
