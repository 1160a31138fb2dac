#pragma once

// Plays a scene tick by tick: resumes its scripts, ticks its cues, and calls the scene's hooks in order.

#include <functional>
#include <optional>

#include "director/schedule.hpp"

namespace oscar::inline director {

/// An object that a scene ticks, and that can also be shown at a moment between two ticks, in a `Trial`.
class MovesBetweenTicks {
public:
    virtual ~MovesBetweenTicks() = default;

    virtual void advance_clock_on_trial(double ticks) = 0;
    /// Once all clocks show the moment: moves what it moves, and runs no action.
    virtual void show_moment() {}
    /// For one that has yet to begin, the seconds from the moment to its start. They are below 0 if it is
    /// due.
    virtual std::optional<double> seconds_to_start() const { return std::nullopt; }
};

/// In a trial, takes all that the scene ticks to a fraction of the coming tick.
void show_moment_of_cues(Schedule& schedule, double fraction);

/// What the tick cycle needs of a cue, beyond `tick!`.
class TimedCue : public Awaitable, public MovesBetweenTicks {
public:
    /// Sets its clock to the scene's, on joining a scene.
    virtual void join_scene() = 0;
    virtual void advance_clock() = 0;
    /// Calls `give_tick` once, or for each tick that has come due at a rate of its own.
    virtual void take_turn(const std::function<void()>& give_tick) = 0;
    /// Whether it has an end, and that is still to come.
    virtual bool keeps_scene_going() const = 0;
    /// Whether it lasts as long as its data does, so that a long scene is no sign of a mistake.
    virtual bool is_paced_by_data() const = 0;
    /// Whether it has an end, and that is due now.
    virtual bool is_due_to_end() const = 0;
    /// Called when the scene ends: does what is due, without tick actions, and then ends the cue.
    virtual void close() = 0;
    /// If the coming ticks would do nothing, sleeps and gives their number; otherwise nullopt. A cue that
    /// gives infinity must later ask the schedule to wake it.
    virtual std::optional<double> fall_asleep() = 0;
    /// Called when the schedule starts ticking the cue again.
    virtual void wake_up() = 0;
};

/// What the user of a live window means to a scene with no duration.
enum class UserRole : std::uint8_t {
    none,
    missed,     ///< It would take keys or the pointer, but there is no window.
    present,    ///< It may last for any time.
    in_charge,  ///< It lasts until it is told to end.
};

inline constexpr const char* how_to_go_live = "to use keys and the pointer, run it with --window --realtime";

/// One run of a scene.
struct TickCycle {
    double fps = 24;
    int ticks_per_frame = 1;
    std::optional<std::int64_t> frames;  ///< If unset, it plays until the cues and scripts have ended.
    std::vector<Object*> cues;
    double film_time = 0;  ///< The film's time at the scene's start, in seconds, for errors.

    std::function<void()> on_start;
    std::function<void()> on_new_time;          ///< Before anything else in a tick, and before the end.
    std::function<void()> on_tick;              ///< After scripts and cues.
    std::function<void()> on_leaving = [] {};   ///< A tick is over, and time is about to advance.
    std::function<void()> on_arriving = [] {};  ///< All clocks show the next tick.
    std::function<void()> on_close = [] {};     ///< The cues have ended.
    std::function<void()> on_end;
    std::function<UserRole()> user_role = [] { return UserRole::none; };

    /// Starts the scene, and plays its first tick.
    void begin(Object& scene) const;
    /// Plays the next tick. False if the scene has ended instead.
    bool step(Schedule& schedule) const;
    /// Adds the present time and frame to the error's context.
    void add_time_to(Error& error, const Schedule& schedule) const;
};

}  // namespace oscar::inline director
