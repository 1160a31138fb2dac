#include "geometry/shapes/guides.hpp"

#include <algorithm>
#include <utility>

#include "geometry/meshes/arrows.hpp"
#include "geometry/meshes/tube.hpp"
#include "geometry/recipes/registration.hpp"

namespace oscar::geometry {
namespace {

/// The positions between two times, each with its time as w. None is nearer to the one before than `gap`.
std::vector<glm::dvec4> path_between(const std::vector<glm::dvec4>& samples, Range times, double gap) {
    std::vector<glm::dvec4> path;
    for (std::size_t i = 0; i + 1 < samples.size(); ++i) {
        const glm::dvec4& from = samples[i];
        const glm::dvec4& to = samples[i + 1];
        if (to.w <= times.low || from.w >= times.high) continue;
        for (const double time : {std::max(from.w, times.low), std::min(to.w, times.high)}) {
            const glm::dvec4 next = glm::mix(from, to, (time - from.w) / (to.w - from.w));
            if (path.empty() || glm::distance(Vec3(next), Vec3(path.back())) > gap) path.push_back(next);
        }
    }
    return path;
}

ParticleSet sticks_along(const std::vector<glm::dvec4>& path, const TrailSource& trail) {
    std::vector<Bond> sticks;
    for (std::uint32_t i = 1; i < path.size(); ++i) sticks.push_back({i - 1, i});
    ParticleSet line = ParticleSet::of_sticks({}, std::move(sticks), static_cast<float>(trail.radius));
    line.set_points(std::vector<Vec3>(path.begin(), path.end()));
    if (!trail.tapers) return line;
    std::vector<float> radii(path.size());
    for (std::size_t i = 0; i < path.size(); ++i) {
        const double fraction = (path[i].w - trail.times.low) / (trail.times.high - trail.times.low);
        radii[i] = static_cast<float>(trail.radius * (0.2 + 0.8 * std::min(fraction, 1.0)));
    }
    line.radii = std::move(radii);
    return line;
}

}  // namespace

Geometry ArrowSource::build() const {
    const Vec3f rounded(vector);
    const Field vectors = Field::of("", std::vector{rounded.x, rounded.y, rounded.z}, 3);
    return arrows_of({.points = std::vector<Vec3f>{Vec3f(0)}}, vectors, 1, static_cast<float>(radius));
}

void TrailSource::blend_towards(const TrailSource& to, double fraction) {
    // The later trail has all of the earlier one's samples, so only its ends need to move.
    samples = to.samples;
    times = {std::lerp(times.low, to.times.low, fraction), std::lerp(times.high, to.times.high, fraction)};
    radius = std::lerp(radius, to.radius, fraction);
    tapers = (tapers && fraction < 1) || (to.tapers && fraction > 0);
}

Geometry TrailSource::build() const {
    const std::vector<glm::dvec4> path = path_between(samples, times, radius / 10);
    if (path.size() < 2) return {};
    ParticleSet line = sticks_along(path, *this);
    return is_line ? Geometry(std::move(line)) : tube_along(line);
}

Geometry GridSource::build() const {
    const auto step = static_cast<float>(spacing);
    const auto line_radius = static_cast<float>(radius);
    const glm::ivec2 half(static_cast<int>(lines_each_side));
    std::vector<Vec3f> points;
    std::vector<Bond> lines;
    for (int axis = 0; axis < 2; ++axis) {
        for (int line = -half[axis]; line <= half[axis]; ++line) {
            for (const int end : {-half[1 - axis], half[1 - axis]})
                points.push_back(Vec3f(axis == 0 ? line : end, 0, axis == 0 ? end : line) * step);
            lines.push_back({static_cast<std::uint32_t>(points.size() - 2),
                             static_cast<std::uint32_t>(points.size() - 1)});
        }
    }
    return ParticleSet::of_sticks({.points = std::move(points)}, std::move(lines), line_radius);
}

OSCAR_SHAPE(ArrowSource);
OSCAR_SHAPE(TrailSource);
OSCAR_SHAPE(GridSource);

}  // namespace oscar::geometry
