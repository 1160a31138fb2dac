#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/tracing/flow.hpp"
#include "geometry/tracing/flow_operations.hpp"

namespace oscar::geometry {
namespace {

struct TracerState {
    std::vector<Vec3> positions;
    /// If tracers fill the mesh: where each began, and where it restarts after leaving.
    std::vector<Vec3> origins;
};
using TracerStatePtr = std::shared_ptr<const TracerState>;

/// Where the tracers were at the last few steps, so that each frame need go only a little further. This cache
/// does not affect results.
class Checkpoints {
public:
    TracerStatePtr find(const Digest& key) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::find_if(recent_.begin(), recent_.end(),
                                        [&](const auto& entry) { return entry.first == key; });
        return found != recent_.end() ? found->second : nullptr;
    }
    void keep(const Digest& key, const TracerStatePtr& tracers) {
        constexpr std::size_t max_entries = 16;
        const std::scoped_lock lock(mutex_);
        recent_.emplace_front(key, tracers);
        if (recent_.size() > max_entries) recent_.pop_back();
    }

private:
    std::mutex mutex_;
    std::list<std::pair<Digest, TracerStatePtr>> recent_;
};

/// The flow between two times, interpolated linearly. A steady one has the same mesh at both.
struct FlowInterval {
    const CellLocator& before;
    const CellLocator& after;
    double begin;
    double end;
};

/// It must be used by only one thread.
class Advector {
public:
    explicit Advector(const FlowInterval& flow) : flow_(flow), before_(flow.before), after_(flow.after) {}

    std::optional<Vec3> advect(Vec3 position, double time, double until) {
        constexpr int max_steps = 10'000;
        check_interrupt();
        before_.forget_last_cell();
        after_.forget_last_cell();
        const auto flow = [&](Vec3& at, double when) { return velocity_at(at, when); };
        while (time < until) {
            const std::optional<Vec3> velocity = flow(position, time);
            if (!velocity) return std::nullopt;
            // The flow may be about to quicken, so its speed at the end counts too.
            const double speed = std::max(glm::length(*velocity), glm::length(final_velocity_));
            const double crossing = speed > 0 ? 0.5 * before_.cell_size(*velocity) / speed : infinity;
            double step = std::min(std::max(crossing, (flow_.end - flow_.begin) / max_steps), until - time);
            std::optional<Vec3> next = runge_kutta_step(flow, position, *velocity, time, step);
            // A step that cuts a corner at a wall is retried shorter, so that the tracer is not lost.
            if (!next) next = runge_kutta_step(flow, position, *velocity, time, step /= 8);
            if (!next) return std::nullopt;
            position = *next;
            time = std::max(time + step, std::nextafter(time, infinity));
        }
        return position;
    }

private:
    std::optional<Vec3> velocity_at(Vec3& position, double time) {
        const std::optional<Vec3> first = before_.velocity_at(position);
        if (!first || &flow_.before == &flow_.after) return first;
        const std::optional<Vec3> second = flow_.after.has_cells_of(flow_.before)
                                               ? after_.velocity_by(before_)
                                               : after_.velocity_at(position);
        if (!second) return std::nullopt;
        final_velocity_ = *second;
        return glm::mix(*first, *second, (time - flow_.begin) / (flow_.end - flow_.begin));
    }

    const FlowInterval& flow_;
    VelocityProbe before_;
    VelocityProbe after_;
    Vec3 final_velocity_{0};  ///< At the last position, at the end of the interval.
};

/// Seeds release tracers at each multiple of `interval` after `start`.
struct Releases {
    const std::vector<Vec3>& seeds;
    double start;
    double interval;

    std::vector<double> times_between(double begin, double until) const {
        std::vector<double> times;
        for (auto count = static_cast<std::int64_t>(std::floor((begin - start) / interval + 1e-9)) + 1;
             !seeds.empty(); ++count) {
            const double time = start + static_cast<double>(count) * interval;
            if (time > until + 1e-9 * interval) break;
            times.push_back(time);
        }
        return times;
    }
};

/// Advects tracers from the beginning of the interval.
TracerState advected(const TracerState& tracers, const FlowInterval& flow, double until,
                     const Releases& releases) {
    constexpr std::size_t block_size = 32;
    const std::vector<double> times = releases.times_between(flow.begin, until);
    const std::vector<Vec3>& seeds = releases.seeds;
    const std::size_t old = tracers.positions.size();
    const auto advect_block = [&](Block block) {
        Advector advector(flow);
        std::vector<Vec3> positions;
        for (std::size_t i = block.begin; i < block.end; ++i) {
            const std::optional<Vec3> position =
                i < old ? advector.advect(tracers.positions[i], flow.begin, until)
                        : advector.advect(seeds[(i - old) % seeds.size()], times[(i - old) / seeds.size()],
                                          until);
            if (position || i < tracers.origins.size())
                positions.push_back(position ? *position : tracers.origins[i]);
        }
        return positions;
    };
    TracerState later{.origins = tracers.origins};
    for (const auto& positions : map_blocks(old + times.size() * seeds.size(), advect_block, block_size))
        later.positions.insert(later.positions.end(), positions.begin(), positions.end());
    return later;
}

/// The flow at each of some times. It holds those of the last interval, so that each is prepared once.
class FlowSteps {
public:
    /// `steady` is null unless the flow is held as it is now.
    FlowSteps(const History& history, const std::vector<double>& times, const CellMesh* steady)
        : history_(history), times_(times), steady_(steady) {}

    FlowInterval interval_to(std::size_t step) {
        std::erase_if(held_, [&](const auto& one) { return steady_ == nullptr && one.first + 1 < step; });
        return {at(step - 1), at(step), times_[step - 1], times_[step]};
    }

    const CellLocator& at(std::size_t step) {
        const std::size_t own = steady_ != nullptr ? 0 : step;
        if (!held_.contains(own))
            held_.emplace(own, with_velocity_on_points(
                                   steady_ != nullptr ? *steady_ : history_.at(times_[own])->as<CellMesh>()));
        return held_.at(own);
    }

private:
    const History& history_;
    const std::vector<double>& times_;
    const CellMesh* steady_;
    std::map<std::size_t, CellLocator> held_;
};

}  // namespace

CellMesh TracersOp::apply(const CellMesh& geometry, const OperationContext& context) const {
    constexpr double max_releases = 1e6;
    static Checkpoints checkpoints;
    const History history = context.history();
    const std::vector<Vec3>& sources = seeds.positions;

    // With an age, the flow is held as it is now, and time goes from 0 in steps of the interval.
    const bool is_steady = steady_age.has_value();
    std::vector<double> times = is_steady ? std::vector{0.0} : history.times;
    const double now = is_steady ? *steady_age : std::clamp(history.now, times.front(), times.back());
    if ((now - times[0]) / interval * static_cast<double>(std::max<std::size_t>(sources.size(), 1)) >
        max_releases)
        throw Error("that would be more than a million tracers").hint("make `interval=` longer");
    while (times.back() < now) times.push_back(static_cast<double>(times.size()) * interval);
    FlowSteps flow(history, times, is_steady ? &geometry : nullptr);
    const Releases releases{sources, times[0], interval};

    const std::size_t whole = std::upper_bound(times.begin(), times.end(), now) - times.begin() - 1;
    std::vector<Digest> keys{
        hash_of(seeds, is_steady, interval, history.key_at(is_steady ? history.now : times[0]), times[0])};
    while (keys.size() <= whole)
        keys.push_back(hash_of(keys.back(), times[keys.size()],
                               is_steady ? Digest() : history.key_at(times[keys.size()])));
    std::size_t done = whole;
    TracerStatePtr tracers = checkpoints.find(keys[done]);
    while (!tracers && done > 0) tracers = checkpoints.find(keys[--done]);
    if (!tracers) {
        const std::vector<Vec3> origins =
            sources.empty() ? even_seeds(flow.at(0), seeds.count) : std::vector<Vec3>();
        tracers = std::make_shared<TracerState>(TracerState{sources.empty() ? origins : sources, origins});
        checkpoints.keep(keys[0], tracers);
    }
    for (++done; done <= whole; ++done) {
        tracers =
            std::make_shared<TracerState>(advected(*tracers, flow.interval_to(done), times[done], releases));
        checkpoints.keep(keys[done], tracers);
    }
    const TracerState last =
        now > times[whole] ? advected(*tracers, flow.interval_to(whole + 1), now, releases) : *tracers;

    CellMesh cloud = samples_at(CellLocator(geometry), last.positions).points;
    set_cells(cloud, vertex_cells(cloud.points.size()));
    return cloud;
}

OSCAR_OPERATION(TracersOp);

}  // namespace oscar::geometry
