#pragma once

// A liaison as a PLAY sees it: in the driver's time, which `time_scale`, `time_offset` and a clock that it
// shares with other logs map to its own.

#include <algorithm>

#include "classes/data/liaison.hpp"

namespace oscar::classes {

struct DrivenLiaison {
    Liaison* data;
    double clock_shift = 0;

    double own_time(double when) const {
        return when * data->time_scale() + data->time_offset() + clock_shift;
    }
    double driver_time(double own) const {
        return (own - data->time_offset() - clock_shift) / data->time_scale();
    }
    /// The time of each step that has arrived.
    std::vector<double> times() const {
        std::vector<double> mapped;
        for (const double own : data->known_times()) mapped.push_back(driver_time(own));
        return mapped;
    }
    /// The time of the first step after `when`. Waits for that step; infinite if there is none.
    double time_after(double when) const {
        const auto is_after = [&](double limit, double own) { return limit < driver_time(own); };
        while (!is_after(when, data->known_times().back())) {
            if (!data->is_open() || !data->pull()) return infinity;
        }
        const std::span<const double> known = data->known_times();
        return driver_time(*std::upper_bound(known.begin(), known.end(), when, is_after));
    }
};

}  // namespace oscar::classes
