#pragma once

// The shots of one scene, spooled to disk as they come. They may come at any times, not only at frames, and
// the timeline can be sampled at any time.

#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "stage/record_file.hpp"
#include "stage/shot.hpp"

namespace oscar::inline stage {

class Timeline {
public:
    /// Times must ascend.
    void add(const Shot& shot);
    bool is_empty() const { return times_.empty(); }

    /// Before the first shot and after the last, that shot holds. This is thread-safe.
    Shot at(double time) const;
    /// The times strictly inside `interval` at which some motion may change direction or speed.
    std::vector<double> knots_within(const Range& interval) const;

    /// Stands in for the camera of every shot that has none.
    Camera automatic_camera;
    std::vector<std::shared_ptr<const Chart>> charts;

private:
    Shot shot(std::size_t index) const;

    RecordFile spool_;
    std::vector<double> times_;
    std::vector<std::uint16_t>
        segment_counts_;  ///< For each shot, the segments of its longest `motion_path`.
};

/// Points each plot overlay to the chart that has its identity.
void attach_charts(std::vector<Overlay>& overlays, const std::vector<std::shared_ptr<const Chart>>& charts);

}  // namespace oscar::inline stage
