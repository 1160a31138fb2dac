#pragma once

// Converts between seconds and ticks without drift.

#include <cmath>
#include <cstdint>
#include <utility>

#include "director/slots/slot.hpp"

namespace oscar::inline director {

/// Times closer than this, in seconds, are the same time.
inline constexpr double time_tolerance = 1e-9;
inline constexpr double default_fps = 24;

inline bool has_reached(double time, double due) {
    return time >= due - time_tolerance;
}

/// A due time rounds up to a tick.
inline double ticks_until(double seconds, double ticks_per_second) {
    return std::ceil((seconds - time_tolerance) * ticks_per_second);
}

/// Moves a time slot on by counting ticks rather than adding them up, so that it does not drift.
class TickCounter {
public:
    void advance(Slot<double>& time, double ticks_per_unit, std::int64_t ticks = 1) {
        time.set(count(time(), ticks_per_unit, static_cast<double>(ticks)));
    }
    /// The time that `advance` would give, without changing any state.
    double ahead(double time, double ticks_per_unit, double ticks) const {
        return TickCounter(*this).count(time, ticks_per_unit, ticks);
    }

    /// `tick!`: applies the state at `time`, then advances. In a run of a scene that ticks it, the advance
    /// waits for its next turn, so that labels and bindings show the same moment as the picture.
    void tick(Slot<double>& time, double ticks_per_unit, std::uint64_t run, const auto& apply) {
        if (std::exchange(deferred_in_run_, run) == run && run != 0) advance(time, ticks_per_unit);
        apply();
        if (run == 0) advance(time, ticks_per_unit);
    }

private:
    double count(double time, double ticks_per_unit, double ticks) {
        if (time != reached_ || ticks_per_unit != ticks_per_unit_) {
            base_ = time;
            ticks_ = 0;
            ticks_per_unit_ = ticks_per_unit;
        }
        ticks_ += ticks;
        return reached_ = base_ + ticks_ / ticks_per_unit;
    }

    std::uint64_t deferred_in_run_ = 0;
    double base_ = 0;
    double reached_ = 0;
    double ticks_ = 0;
    double ticks_per_unit_ = 0;
};

}  // namespace oscar::inline director
