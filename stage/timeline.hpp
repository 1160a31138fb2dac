#pragma once

// The shots of one scene, spooled to disk as they come: one for each tick, and then those of the moments
// between ticks that the film needs. It can be sampled at any time.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "stage/record_file.hpp"
#include "stage/shot_parts.hpp"

namespace oscar::inline stage {

class Timeline {
public:
    /// Adds a tick's shot. Times must ascend.
    void add(const Shot& shot);
    bool is_empty() const { return times_.empty(); }

    /// Adds the scene as evaluated for a moment between two ticks. Its actions have not run since the first.
    void add_moment(const Shot& shot);
    /// Adds the scene as evaluated for a tick, before that tick's scripts and actions, which tells what
    /// those have changed. A moment needs it for both its ticks, and for the one after.
    void add_arrival(const Shot& shot);
    void drop_moments();

    /// A moment that has not been added is a blend of two ticks. Before the first tick and after the last,
    /// that one holds. This is thread-safe.
    Shot at(double time) const;
    /// The number of the tick before `time`. Nothing if `time` is that of a tick, or lies outside them all.
    std::optional<std::size_t> tick_before(double time) const;
    /// The times strictly inside `interval` at which some motion may change direction or speed.
    std::vector<double> knots_within(const Range& interval) const;

    /// Stands in for the camera of every shot that has none.
    Camera automatic_camera;
    std::vector<std::shared_ptr<const Chart>> charts;

private:
    Shot shot(std::size_t record) const;
    ShotParts changed_by_actions(std::size_t tick) const;
    void blend_actions_into(Shot& moment, std::size_t tick, double fraction) const;

    RecordFile spool_;  ///< The ticks come first, so a tick's number is that of its record.
    std::vector<double> times_;
    /// For each tick, the segments of its longest `motion_path`.
    std::vector<std::uint16_t> segment_counts_;
    std::map<double, std::size_t> moments_;  ///< Records by their time.
    std::map<std::size_t, std::size_t>
        arrivals_;  ///< Records by their tick, if its actions changed any part.
};

/// Points each plot overlay to the chart that has its identity.
void attach_charts(std::vector<Overlay>& overlays, const std::vector<std::shared_ptr<const Chart>>& charts);

}  // namespace oscar::inline stage
