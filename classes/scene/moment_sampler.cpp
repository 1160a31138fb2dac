#include "classes/scene/moment_sampler.hpp"

#include "classes/data/liaison.hpp"
#include "classes/scene/overlay_member.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/shot_composer.hpp"
#include "director/slots/trial.hpp"

namespace oscar::classes {

void go_to_moment(Scene& scene, double fraction) {
    Schedule& schedule = scene.director().schedule();
    schedule.advance_on_trial(fraction);
    scene.time.set(schedule.time());
    show_moment_of_cues(schedule, fraction);
}

MomentSampler::MomentSampler(Scene& scene, ShotComposer& composer, MomentRequests& requests)
    : scene_(scene),
      composer_(composer),
      requests_(requests),
      reel_(*requests.pending.at(scene.serial()).reel),
      after_tick_(requests.pending.at(scene.serial()).after_tick) {
    // The ticks on either side tell a steady motion by actions from a jump.
    for (const auto& [tick, times] : requests.pending.at(scene.serial()).after_tick) {
        if (tick > 0) after_tick_.try_emplace(tick - 1);
        if (reel_.timeline.tick_before((static_cast<double>(tick) + 1.5) / reel_.fps /
                                       scene.ticks_per_frame()))
            after_tick_.try_emplace(tick + 1);
    }
}

void MomentSampler::advance(ScenePhysics& physics, double seconds) {
    const auto tick = static_cast<std::size_t>(scene_.director().schedule().tick());
    if (is_done_ || !after_tick_.contains(tick)) return physics.advance(seconds, {});
    sample_tick(physics, seconds);
    if (!is_done_ && tick == after_tick_.rbegin()->first) finish();
}

void MomentSampler::sample_tick(ScenePhysics& physics, double seconds) {
    const Schedule& schedule = scene_.director().schedule();
    const MomentRequests::Times& times = after_tick_.at(schedule.tick());
    Timeline& timeline = reel_.timeline;
    const Look before = look();
    // A take that the script records has another file in a replay, so its shapes come from the first run.
    const ShotParts unlike = differing_parts(before.shot, timeline.at(schedule.time()));
    if (std::ranges::any_of(unlike, [](const ShotPart& part) { return part.kind == ShotPart::Kind::pose; }))
        fail(Diagnostic("it went another way when the script was run again").at(scene_.made_at()));
    const auto evaluated = [&](double fraction, double time) {
        std::optional<Look> seen = look_at(fraction);
        if (seen) seen->shot.time = time;
        if (seen && !unlike.empty()) copy_parts(seen->shot, timeline.at(time), unlike);
        return seen;
    };

    std::vector<Look> frames;
    auto next = times.begin();
    Stops stops;
    for (const auto& [time, is_frame] : times) stops.fractions.push_back((time - schedule.time()) / seconds);
    stops.look = [&](double fraction) {
        const auto [time, is_frame] = *next++;
        std::optional<Look> seen = evaluated(fraction, time);
        if (seen) timeline.add_moment(seen->shot);
        if (seen && is_frame) frames.push_back({{.time = time}, std::move(seen->points)});
    };
    physics.advance(seconds, stops);
    if (const std::optional<Look> arrival = evaluated(1, schedule.time() + seconds)) {
        timeline.add_arrival(arrival->shot);
        add_plot_samples(frames, before.points, arrival->points);
    }
}

std::optional<MomentSampler::Look> MomentSampler::look_at(double fraction) {
    if (is_done_) return std::nullopt;
    Director& director = scene_.director();
    try {
        const Heap::Pause pause(director.heap);
        const Trial trial;
        go_to_moment(scene_, fraction);
        move_ticked_data(director.schedule().time());
        return look();
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        Diagnostic reason(error.message);
        reason.location = error.location.known() ? error.location : scene_.made_at().locate();
        fail(std::move(reason));
        return std::nullopt;
    }
}

MomentSampler::Look MomentSampler::look() {
    Look seen{composer_.compose(), {}};
    for (Instance& instance : seen.shot.instances) instance.motion_path.clear();
    for (const OverlayMember* overlay : scene_.overlays()) {
        if (std::vector<Vec2> points = overlay->live_points(); !points.empty())
            seen.points[overlay->serial()] = std::move(points);
    }
    return seen;
}

/// Data that `tick!` or an action moves on, tick after tick, goes evenly from one tick's time to the next's.
void MomentSampler::move_ticked_data(double time) const {
    const Schedule& schedule = scene_.director().schedule();
    for (Liaison* liaison : scene_.director().kept<Liaison>()) {
        const auto clock = reel_.clocks.find(liaison->serial());
        if (clock == reel_.clocks.end() || liaison->is_played() || liaison->time.is_bound()) continue;
        const auto at_tick = [&](std::int64_t offset) {
            return linear_at(clock->second,
                             static_cast<double>(schedule.tick() + offset) / schedule.ticks_per_second(),
                             time_tolerance);
        };
        const double change = at_tick(1) - at_tick(0);
        const bool is_steady =
            change * (at_tick(0) - at_tick(-1)) > 0 || change * (at_tick(2) - at_tick(1)) > 0;
        if (is_steady && liaison->shown_time() == at_tick(0))
            liaison->set_time(linear_at(clock->second, time, time_tolerance));
    }
}

/// A curve gets a point for each frame, so that its cursor shows what the picture does. One that only actions
/// change gets none, which would make stairs of it.
void MomentSampler::add_plot_samples(const std::vector<Look>& frames, const PlotPoints& before,
                                     const PlotPoints& after) {
    for (const Look& frame : frames) {
        for (const auto& [plot, points] : frame.points) {
            if (!before.contains(plot) || !after.contains(plot)) continue;
            const std::size_t count =
                std::min({points.size(), before.at(plot).size(), after.at(plot).size()});
            auto& curves = plot_samples_[plot];
            curves.resize(std::max(curves.size(), count));
            for (std::size_t i = 0; i < count; ++i) {
                const Vec2& first = before.at(plot)[i];
                if (glm::all(glm::notEqual(points[i], first) || glm::notEqual(after.at(plot)[i], first)))
                    curves[i].push_back({frame.shot.time, points[i]});
            }
        }
    }
}

void MomentSampler::fail(Diagnostic reason) {
    reason.message =
        "between its ticks, " + scene_.description() + " is blended and not evaluated: " + reason.message;
    requests_.failures.push_back(std::move(reason));
    reel_.timeline.drop_moments();
    plot_samples_.clear();
    finish();
}

void MomentSampler::finish() {
    is_done_ = true;
    requests_.pending.erase(scene_.serial());
    for (std::shared_ptr<const Chart>& chart : reel_.timeline.charts) {
        const auto found = plot_samples_.find(chart->plot);
        if (found == plot_samples_.end()) continue;
        Chart refined = *chart;
        for (std::size_t i = 0; i < std::min(found->second.size(), refined.series.size()); ++i) {
            std::vector<Chart::Sample>& samples = refined.series[i].samples;
            samples.insert(samples.end(), found->second[i].begin(), found->second[i].end());
            std::ranges::stable_sort(samples, {}, &Chart::Sample::time);
        }
        chart = std::make_shared<Chart>(std::move(refined));
    }
}

}  // namespace oscar::classes
