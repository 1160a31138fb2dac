#include "stage/timeline.hpp"

#include "base/archive.hpp"
#include "stage/step_times.hpp"

namespace oscar::inline stage {

void attach_charts(std::vector<Overlay>& overlays, const std::vector<std::shared_ptr<const Chart>>& charts) {
    for (Overlay& item : overlays) {
        auto* plot = std::get_if<overlay::Plot>(&item.content);
        for (const auto& chart : charts) {
            if (plot != nullptr && chart->plot == item.identity) plot->chart = chart;
        }
    }
}

void Timeline::add(const Shot& shot) {
    spool_.add(to_bytes(shot));
    times_.push_back(shot.time);
    std::size_t longest_path = 0;
    for (const Instance& instance : shot.instances)
        longest_path = std::max(longest_path, instance.motion_path.size());
    segment_counts_.push_back(longest_path + 1);
}

std::vector<double> Timeline::knots_within(const Range& interval) const {
    const double margin = 1e-5 * (interval.high - interval.low);
    std::vector<double> knots;
    for (std::size_t i = moment_at(times_, interval.low).step;
         i < times_.size() && (i == 0 || times_[i - 1] < interval.high); ++i) {
        for (int segment = 1; segment <= segment_counts_[i]; ++segment) {
            const double time = std::lerp(times_[i > 0 ? i - 1 : 0], times_[i],
                                          static_cast<double>(segment) / segment_counts_[i]);
            if (time > interval.low + margin && time < interval.high - margin) knots.push_back(time);
        }
    }
    return knots;
}

Shot Timeline::shot(std::size_t index) const {
    Shot found = from_bytes<Shot>(spool_[index]);
    attach_charts(found.overlays, charts);
    if (found.camera.identity == 0) found.camera = automatic_camera;
    return found;
}

Shot Timeline::at(double time) const {
    const Moment moment = moment_at(times_, time);
    return moment.fraction > 0 ? blend_shots(shot(moment.step), shot(moment.step + 1), moment.fraction)
                               : shot(moment.step);
}

}  // namespace oscar::inline stage
