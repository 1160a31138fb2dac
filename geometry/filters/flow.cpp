#include <algorithm>
#include <list>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "geometry/filters/operations.hpp"
#include "geometry/filters/probe.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

using Index = MeshIndex;
/// Gives the velocity, or nothing outside the mesh. It may project the position onto a surface.
using Flow = std::function<std::optional<Vec3>(Vec3& position, double time)>;

CellMesh with_velocity_on_points(CellMesh geometry) {
    if (!geometry.fields.empty()) geometry.fields[0] = on_points(geometry, geometry.fields[0]);
    return geometry;
}

std::optional<Vec3> velocity_at(Probe& probe, Vec3& position) {
    const Vec3 velocity = probe.find(position) ? probe.velocity() : Vec3(NAN);
    return std::isfinite(glm::length(velocity)) ? std::optional(velocity) : std::nullopt;
}

/// One fourth-order Runge-Kutta step. Returns nothing if the step leaves the mesh.
std::optional<Vec3> runge_kutta_step(const Flow& flow, const Vec3& position, const Vec3& first, double time,
                                     double step) {
    Vec3 sum = first;
    Vec3 last = first;
    for (const double fraction : {0.5, 0.5, 1.0}) {
        Vec3 trial = position + last * (fraction * step);
        const std::optional<Vec3> velocity = flow(trial, time + fraction * step);
        if (!velocity) return std::nullopt;
        last = *velocity;
        sum += last * (fraction < 1 ? 2.0 : 1.0);
    }
    return position + sum * (step / 6);
}

/// Spreads seeds through the mesh by a Halton sequence. Candidates that miss the mesh are rejected.
std::vector<Vec3> even_seeds(Probe& probe, std::size_t count) {
    const CellMesh& geometry = probe.geometry;
    const Bounds bounds = geometry.bounds();
    const auto halton = [](std::size_t index, std::size_t base) {
        double value = 0;
        for (double digit = 1; index > 0; index /= base)
            value += (digit /= static_cast<double>(base)) * static_cast<double>(index % base);
        return value;
    };
    std::vector<Vec3> seeds;
    for (std::size_t i = 1; geometry.cells->cell_count() > 0 && seeds.size() < count && i < 1000 * count;
         ++i) {
        Vec3 position =
            bounds.low + (bounds.high - bounds.low) * Vec3(halton(i, 2), halton(i, 3), halton(i, 5));
        if (probe.find(position)) seeds.push_back(position);
    }
    return seeds;
}

/// Positions inside the mesh, with the values of its fields there.
class Samples {
public:
    explicit Samples(Probe& probe) : probe_(probe), values_(probe.geometry.fields.size()) {}

    /// Returns false if the position is outside the mesh.
    bool add(Vec3 position) {
        if (!probe_.find(position)) return false;
        positions_.push_back(position);
        for (std::size_t f = 1; f < values_.size(); ++f)
            probe_.add_value(probe_.geometry.fields[f], values_[f]);
        return true;
    }
    std::size_t count() const { return positions_.size(); }

    CellMesh finish(ConnectivityBuilder mesh) {
        CellMesh made;
        made.set_points(positions_);
        for (std::size_t f = 1; f < values_.size(); ++f) {
            const Field& own = probe_.geometry.fields[f];
            if (made.find_field(own.info.name) != nullptr) continue;
            made.fields.push_back(
                wide_values(own) != nullptr
                    ? field_from(own.info.name, std::move(values_[f]), own.width())
                    : field_from_rounded(own.info.name, std::move(values_[f]), own.width(), false));
            made.fields.back().info.take_meaning_of(own.info);
        }
        set_cells(made, std::move(mesh));
        return made;
    }

private:
    Probe& probe_;
    std::vector<Vec3> positions_;
    std::vector<std::vector<double>> values_;
};

/// The line ends at a wall, where the flow stands still, or where it has come round to its start.
std::vector<Vec3> streamline_from(Probe& probe, const Vec3& seed, double sign, double length) {
    constexpr std::size_t max_steps = 5000;
    const Flow direction = [&](Vec3& position, double) -> std::optional<Vec3> {
        const std::optional<Vec3> velocity = velocity_at(probe, position);
        return velocity && glm::length(*velocity) > 0 ? std::optional(glm::normalize(*velocity) * sign)
                                                      : std::nullopt;
    };
    std::vector<Vec3> path{seed};
    bool has_left = false;
    for (double left = length; left > 0 && path.size() < max_steps;) {
        const std::optional<Vec3> heading = direction(path.back(), 0);
        if (!heading) break;
        const double step = std::min({0.3 * probe.cell_size(*heading), left, length / 100});
        const std::optional<Vec3> next = runge_kutta_step(direction, path.back(), *heading, 0, step);
        if (!next || glm::distance(*next, path.back()) < 0.3 * step) break;
        path.push_back(*next);
        left -= step;
        const double from_start = glm::distance(*next, path[0]);
        if (has_left && from_start < step) {
            path.push_back(path[0]);
            break;
        }
        has_left = has_left || from_start > 2 * step;
    }
    return path;
}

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

/// The flow between two times, interpolated linearly.
class FlowInterval {
public:
    FlowInterval(const CellMesh& before, const CellMesh* after, double begin, double end)
        : before_(with_velocity_on_points(before)), begin_(begin), end_(end) {
        if (after != nullptr) after_.emplace(with_velocity_on_points(*after));
    }

    /// Advects tracers from `begin` to `until`. A seed releases a tracer at each multiple of `interval` after
    /// `start`.
    TracerState advect_all(const TracerState& tracers, double until, const std::vector<Vec3>& seeds,
                           double start, double interval) {
        TracerState later{.origins = tracers.origins};
        for (std::size_t i = 0; i < tracers.positions.size(); ++i) {
            const std::optional<Vec3> position = advect(tracers.positions[i], begin_, until);
            if (position || !tracers.origins.empty())
                later.positions.push_back(position ? *position : tracers.origins[i]);
        }
        for (auto count = static_cast<std::int64_t>(std::floor((begin_ - start) / interval + 1e-9)) + 1;
             !seeds.empty(); ++count) {
            const double release_time = start + static_cast<double>(count) * interval;
            if (release_time > until + 1e-9 * interval) break;
            for (const Vec3& seed : seeds) {
                if (const auto position = advect(seed, release_time, until))
                    later.positions.push_back(*position);
            }
        }
        return later;
    }

private:
    std::optional<Vec3> advect(Vec3 position, double time, double until) {
        constexpr int max_steps = 10'000;
        check_interrupt();
        const Flow flow = [&](Vec3& at, double when) {
            const std::optional<Vec3> first = velocity_at(before_, at);
            const std::optional<Vec3> second = after_ && first ? velocity_at(*after_, at) : first;
            return first && second
                       ? std::optional(glm::mix(*first, *second, (when - begin_) / (end_ - begin_)))
                       : std::nullopt;
        };
        while (time < until) {
            const std::optional<Vec3> velocity = flow(position, time);
            if (!velocity) return std::nullopt;
            // The flow may be about to quicken, so its speed at the end counts too.
            const double speed =
                std::max(glm::length(*velocity), after_ ? glm::length(after_->velocity()) : 0);
            const double crossing = speed > 0 ? 0.5 * before_.cell_size(*velocity) / speed : infinity;
            double step = std::min(std::max(crossing, (end_ - begin_) / max_steps), until - time);
            std::optional<Vec3> next = runge_kutta_step(flow, position, *velocity, time, step);
            // A step that cuts a corner at a wall is retried shorter, so that the tracer is not lost.
            if (!next) next = runge_kutta_step(flow, position, *velocity, time, step /= 8);
            if (!next) return std::nullopt;
            position = *next;
            time = std::max(time + step, std::nextafter(time, infinity));
        }
        return position;
    }

    Probe before_;
    std::optional<Probe> after_;
    double begin_;
    double end_;
};

}  // namespace

CellMesh StreamlinesOp::apply(CellMesh geometry) const {
    Probe probe(with_velocity_on_points(std::move(geometry)));
    const std::vector<Vec3> starts =
        seeds.positions.empty() ? even_seeds(probe, seeds.count) : seeds.positions;
    Samples samples(probe);
    ConnectivityBuilder mesh;
    for (const Vec3& seed : starts) {
        check_interrupt();
        std::vector<Vec3> path = streamline_from(probe, seed, 1, length);
        if (path.size() < 2 || path.back() != path.front()) {
            const std::vector<Vec3> upstream = streamline_from(probe, seed, -1, length);
            path.insert(path.begin(), upstream.rbegin(), upstream.rend() - 1);
        }
        std::vector<Index> line;
        for (const Vec3& position : path.size() > 1 ? path : std::vector<Vec3>()) {
            if (samples.add(position)) line.push_back(static_cast<Index>(samples.count() - 1));
        }
        if (line.size() > 1) mesh.add_cell(lines_cell, line);
    }
    return samples.finish(std::move(mesh));
}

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
    const auto interval_to = [&](std::size_t i) {
        return is_steady ? FlowInterval(geometry, nullptr, times[i - 1], times[i])
                         : FlowInterval(history.at(times[i - 1])->as<CellMesh>(),
                                        &history.at(times[i])->as<CellMesh>(), times[i - 1], times[i]);
    };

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
        Probe first(is_steady ? geometry : history.at(times[0])->as<CellMesh>());
        const std::vector<Vec3> origins =
            sources.empty() ? even_seeds(first, seeds.count) : std::vector<Vec3>();
        tracers = std::make_shared<TracerState>(TracerState{sources.empty() ? origins : sources, origins});
        checkpoints.keep(keys[0], tracers);
    }
    for (++done; done <= whole; ++done) {
        tracers = std::make_shared<TracerState>(
            interval_to(done).advect_all(*tracers, times[done], sources, times[0], interval));
        checkpoints.keep(keys[done], tracers);
    }
    const TracerState last =
        now > times[whole] ? interval_to(whole + 1).advect_all(*tracers, now, sources, times[0], interval)
                           : *tracers;

    Probe probe(geometry);
    Samples samples(probe);
    for (const Vec3& position : last.positions) samples.add(position);
    return samples.finish(vertex_cells(samples.count()));
}

OSCAR_EXPORT_OPERATION(StreamlinesOp);
OSCAR_EXPORT_OPERATION(TracersOp);

}  // namespace oscar::geometry
