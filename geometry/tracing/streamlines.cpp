#include <algorithm>
#include <numeric>

#include "base/interrupt.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/tracing/flow.hpp"
#include "geometry/tracing/flow_operations.hpp"

namespace oscar::geometry {
namespace {

/// The line ends at a wall, where the flow stands still, or where it has come round to its start.
std::vector<Vec3> streamline_from(VelocityProbe& probe, const Vec3& seed, double sign, double length) {
    constexpr std::size_t max_steps = 5000;
    const auto direction = [&](Vec3& position, double /*time*/) -> std::optional<Vec3> {
        const std::optional<Vec3> velocity = probe.velocity_at(position);
        return velocity && glm::length(*velocity) > 0 ? std::optional(glm::normalize(*velocity) * sign)
                                                      : std::nullopt;
    };
    probe.forget_last_cell();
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

/// Empty if the line goes nowhere.
std::vector<Vec3> streamline_through(VelocityProbe& probe, const Vec3& seed, double length) {
    check_interrupt();
    std::vector<Vec3> path = streamline_from(probe, seed, 1, length);
    if (path.size() < 2 || path.back() != path.front()) {
        const std::vector<Vec3> upstream = streamline_from(probe, seed, -1, length);
        path.insert(path.begin(), upstream.rbegin(), upstream.rend() - 1);
    }
    if (path.size() < 2) path.clear();
    return path;
}

}  // namespace

CellMesh StreamlinesOp::apply(CellMesh geometry) const {
    const CellLocator flow = with_velocity_on_points(std::move(geometry));
    const std::vector<Vec3> starts =
        seeds.positions.empty() ? even_seeds(flow, seeds.count) : seeds.positions;
    std::vector<std::vector<Vec3>> paths(starts.size());
    for_each_index(starts.size(), [&](std::size_t i) {
        VelocityProbe probe(flow);
        paths[i] = streamline_through(probe, starts[i], length);
    });
    FlowSamples samples = samples_at(flow, concatenated(paths));
    ConnectivityBuilder mesh;
    mesh.corners.reserve(samples.found.size());
    std::vector<MeshIndex> line;
    MeshIndex first = 0;
    std::size_t passed = 0;
    for (const std::vector<Vec3>& path : paths) {
        passed += path.size();
        line.resize(std::ranges::lower_bound(samples.found, passed) - samples.found.begin() - first);
        std::iota(line.begin(), line.end(), first);
        if (line.size() > 1) mesh.add_cell(lines_cell, line);
        first += static_cast<MeshIndex>(line.size());
    }
    set_cells(samples.points, std::move(mesh));
    return std::move(samples.points);
}

OSCAR_OPERATION(StreamlinesOp);

}  // namespace oscar::geometry
