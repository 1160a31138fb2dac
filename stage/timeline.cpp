#include "stage/timeline.hpp"

#include "base/archive.hpp"
#include "base/assert.hpp"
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
    OSCAR_ASSERT(spool_.size() == times_.size(), "the ticks come before all moments");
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

void Timeline::add_moment(const Shot& shot) {
    moments_[shot.time] = spool_.size();
    spool_.add(to_bytes(shot));
}

void Timeline::add_arrival(const Shot& shot) {
    const std::size_t tick = moment_at(times_, shot.time).step;
    if (differing_parts(shot, this->shot(tick)).empty()) return;
    arrivals_[tick] = spool_.size();
    spool_.add(to_bytes(shot));
}

void Timeline::drop_moments() {
    moments_.clear();
    arrivals_.clear();
}

std::optional<std::size_t> Timeline::tick_before(double time) const {
    const Moment moment = is_empty() ? Moment() : moment_at(times_, time);
    return moment.fraction > 0 ? std::optional(moment.step) : std::nullopt;
}

Shot Timeline::shot(std::size_t record) const {
    Shot found = from_bytes<Shot>(spool_[record]);
    attach_charts(found.overlays, charts);
    if (found.camera.identity == 0) found.camera = automatic_camera;
    return found;
}

ShotParts Timeline::changed_by_actions(std::size_t tick) const {
    const auto arrival = arrivals_.find(tick);
    return arrival != arrivals_.end() ? differing_parts(shot(arrival->second), shot(tick)) : ShotParts();
}

/// Actions run only at ticks. What they change at one tick after another moves evenly in between. What they
/// change just once jumps.
void Timeline::blend_actions_into(Shot& moment, std::size_t tick, double fraction) const {
    ShotParts steady = changed_by_actions(tick + 1);
    if (steady.empty()) return;
    ShotParts at_other_ticks = changed_by_actions(tick);
    at_other_ticks.merge(changed_by_actions(tick + 2));
    std::erase_if(steady, [&](const ShotPart& part) { return !at_other_ticks.contains(part); });

    const Shot from = shot(tick);
    const Shot to = shot(tick + 1);
    ShotParts also_evaluated = differing_parts(moment, from);
    std::erase_if(also_evaluated, [&](const ShotPart& part) {
        return !steady.contains(part) || part.kind == ShotPart::Kind::geometry;
    });
    std::erase_if(steady, [&](const ShotPart& part) { return also_evaluated.contains(part); });
    copy_parts(moment, blend_shots(from, to, fraction), steady);
    add_motion(moment, shot(arrivals_.at(tick + 1)), to, fraction, also_evaluated);
}

Shot Timeline::at(double time) const {
    constexpr double tolerance = 1e-11;
    const auto [tick, fraction] = moment_at(times_, time);
    if (fraction == 0) return shot(tick);
    const auto evaluated = moments_.lower_bound(time - tolerance);
    if (evaluated == moments_.end() || evaluated->first > time + tolerance)
        return blend_shots(shot(tick), shot(tick + 1), fraction);
    Shot moment = shot(evaluated->second);
    blend_actions_into(moment, tick, fraction);
    return moment;
}

}  // namespace oscar::inline stage
