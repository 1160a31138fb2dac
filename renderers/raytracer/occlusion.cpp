#include "renderers/raytracer/occlusion.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/interrupt.hpp"
#include "renderers/tracing/lamp_light.hpp"

namespace oscar::renderers {
namespace {

constexpr int period = 3;
constexpr int patterns = period * period;
constexpr int rays_per_probe = 8;
/// A packet holds probes of one pattern, so that on a flat surface its rays run side by side.
constexpr int block_columns = 4 * period;
constexpr int block_rows = 2 * period;
constexpr int border = 2;
/// The range of ambient occlusion, as a fraction of the picture's height at the focal point.
constexpr float occlusion_radius = 0.14F;
constexpr float min_soft_radius = 0.015F;

using ProbeDirections = std::array<Vec3f, rays_per_probe>;

/// A sunflower spiral lifted onto the hemisphere round z, which weights directions by their cosine.
std::array<ProbeDirections, patterns> make_direction_sets() {
    constexpr float golden_angle = std::numbers::pi_v<float> * (3 - 2.2360680F);
    std::array<ProbeDirections, patterns> all{};
    for (int i = 0; i < rays_per_probe * patterns; ++i) {
        const auto seed = static_cast<float>(i);
        // The lowest directions are left out: on a faceted surface they would hit the next facet.
        const float radius = 0.97F * std::sqrt((seed + 0.5F) / (rays_per_probe * patterns));
        all[i % patterns][i / patterns] = {radius * std::cos(seed * golden_angle),
                                           radius * std::sin(seed * golden_angle),
                                           std::sqrt(1 - radius * radius)};
    }
    return all;
}

/// Duff and others' basis. Its one seam is where a normal points away from the camera.
std::array<Vectors, 2> tangents_of(const Vectors& normal) {
    const Floats a = -1 / max(1 + normal.z, Floats(1e-4F));
    return {Vectors(1 + normal.x * normal.x * a, normal.x * normal.y * a, -normal.x),
            Vectors(normal.x * normal.y * a, 1 + normal.y * normal.y * a, -normal.y)};
}

/// Points from which rays are sent.
struct Probes {
    const Surfaces& surfaces;
    const OccluderBoxes& occluders;
    const SurfaceHits& points;
    Vectors outwards;
    const ProbeDirections& directions;
};

Floats sky_occlusion(const Probes& probes, float length) {
    const auto& [surfaces, occluders, points, outwards, directions] = probes;
    const LaneMask are_traced =
        occluders.may_hit_within(points.opacity > 0, points.position, outwards, length);
    if (none_of(are_traced)) return 0;
    const auto [along, across] = tangents_of(outwards);
    const Floats far = choose(are_traced, length, -1);
    Floats passed = 0;
    for (const Vec3f& local : directions) {
        const Vectors direction =
            along * Floats(local.x) + across * Floats(local.y) + outwards * Floats(local.z);
        passed += surfaces.transmittance({points.position, direction, 0, far}, false).mean();
    }
    return 1 - passed / rays_per_probe;
}

/// Points that face away from the whole lamp get `otherwise`.
Floats lamp_occlusion(const Probes& probes, const Lamp& lamp, const Floats& otherwise) {
    const auto& [surfaces, occluders, points, outwards, directions] = probes;
    const IncidentLight incident = incident_light(lamp, points.position);
    const LaneMask may_be_shaded = occluders.may_hit_in_cone(points.opacity > 0, points.position, outwards,
                                                             incident.direction, incident.spread);
    const auto [along, across] =
        tangents_of(incident.direction * choose(incident.direction.z < -0.9F, -1, 1));
    const Floats min_cosine = choose(points.is_ground > 0, 0, 0.1F);
    Floats stopped = 0;
    Floats count = 0;
    for (const Vec3f& local : directions) {
        const Vectors direction =
            incident.direction + along * (local.x * incident.spread) + across * (local.y * incident.spread);
        // Directions below the surface are not counted as shadow, since shading already handles them.
        const LaneMask in_front = direction.dot(outwards) > min_cosine && points.opacity > 0;
        count += choose(in_front, 1, 0);
        const Rays rays{points.position, direction, 0,
                        choose(in_front && may_be_shaded, incident.distance, -1)};
        if (any_of(rays.live())) stopped += 1 - surfaces.transmittance(rays, false).mean();
    }
    return choose(count > 0, stopped / max(count, Floats(1)), otherwise);
}

}  // namespace

Occlusion::Occlusion(const Surfaces& surfaces)
    : scenery_(surfaces.scenery),
      occluders_(scenery_, surfaces.world),
      spacing_(scenery_.shot.settings.size.height < 600 ? 2 : 3),
      columns_((scenery_.shot.settings.size.width + spacing_ - 1) / spacing_),
      rows_((scenery_.shot.settings.size.height + spacing_ - 1) / spacing_),
      row_length_(columns_ + 2 * border + packet_size),
      step_(static_cast<float>(spacing_) * scenery_.pixel_size) {
    for (std::size_t i = 0; i < scenery_.lamps.size() && wide_lamps_.size() < channels - 1; ++i) {
        // Probes would blur the sun's shadow far more than the sun does.
        const Lamp& lamp = scenery_.lamps[i];
        if (!lamp.is_fill && lamp.radius > (lamp.kind == LightKind::distant ? min_soft_radius : 0))
            wide_lamps_.push_back(i);
    }
    smoothed_sum_ = measured_sum_ = Plane(static_cast<std::size_t>(row_length_) * (rows_ + 2 * border));
    positions_.fill(measured_sum_);
    normals_.fill(measured_sum_);
    smoothed_ = measured_ = std::vector(wide_lamps_.size() + 1, measured_sum_);

    const int across = (columns_ + block_columns - 1) / block_columns;
    tbb::parallel_for(0, across * ((rows_ + block_rows - 1) / block_rows), [&](int block) {
        check_interrupt();
        measure_block(surfaces, block % across * block_columns, block / across * block_rows);
    });
    tbb::parallel_for(0, rows_, [&](int row) { smooth_row(row); });
}

inline int Occlusion::index(int column, int row) const {
    return (row + border) * row_length_ + column + border;
}

void Occlusion::measure_block(const Surfaces& surfaces, int left, int top) {
    static const auto direction_sets = make_direction_sets();
    const auto spacing = static_cast<float>(spacing_);
    for (int pattern = 0; pattern < patterns; ++pattern) {
        const Ints columns([&](int lane) { return left + pattern % period + lane % 4 * period; });
        const Ints rows([&](int lane) { return top + pattern / period + lane / 4 * period; });
        Rays rays =
            surfaces.camera_rays((to_floats(columns) + 0.5F) * spacing, (to_floats(rows) + 0.5F) * spacing);
        where(to_floats(max(columns - columns_, rows - rows_)) >= 0, rays.far) = -1;
        Hits hits;
        surfaces.world.find_next_hits(rays, hits, true);
        if (!hits.any()) continue;
        const SurfaceHits points = surfaces.evaluate_hits(rays, hits);
        const auto store = [&](const Floats& values, Plane& plane) {
            for (unsigned rest = bits_of(points.opacity > 0); rest != 0; rest &= rest - 1) {
                const int lane = std::countr_zero(rest);
                plane[index(columns[lane], rows[lane])] = values[lane];
            }
        };
        for (int axis = 0; axis < 3; ++axis) {
            store(points.position[axis], positions_[axis]);
            store(points.normal[axis], normals_[axis]);
        }
        // Bumps tilt the normal, but must not send rays into the surface.
        const Vectors outwards = choose(points.geometric_normal.dot(points.normal) > 0.97F, points.normal,
                                        points.geometric_normal);
        const Probes probes{surfaces, occluders_, points, outwards, direction_sets[pattern]};
        const Floats from_sky = sky_occlusion(probes, occlusion_radius * step_ * static_cast<float>(rows_));
        store(from_sky, measured_[0]);
        Floats sum = from_sky;
        for (std::size_t i = 0; i < wide_lamps_.size(); ++i) {
            const Floats from_lamp = lamp_occlusion(probes, scenery_.lamps[wide_lamps_[i]], from_sky);
            store(from_lamp, measured_[i + 1]);
            sum += from_lamp;
        }
        store(sum, measured_sum_);
    }
}

Floats Occlusion::similarity(const auto& load, const Vectors& position, const Vectors& normal) const {
    const auto vectors = [&](const std::array<Plane, 3>& planes) {
        return Vectors(load(planes[0]), load(planes[1]), load(planes[2]));
    };
    const Floats off_plane =
        abs((vectors(positions_) - position).dot(normal)) / (step_ * scenery_.perspective_scale(position.z));
    return clamped(2 - off_plane, 0, 1) * clamped(3 * vectors(normals_).dot(normal) - 1.5F, 0, 1);
}

void Occlusion::smooth_row(int row) {
    // A three by three box filter, applied twice.
    constexpr std::array<float, 5> weights{1, 2, 3, 2, 1};
    for (int column = 0; column < columns_; column += packet_size) {
        const int own = index(column, row);
        const auto neighbour = [&](int i) { return own + (i / 5 - border) * row_length_ + i % 5 - border; };
        Floats any = 0;
        for (int i = 0; i < 25; ++i) any += to_lanes(&measured_sum_[neighbour(i)]);
        if (none_of(any > 0)) continue;

        const auto vectors = [&](const std::array<Plane, 3>& planes) {
            return Vectors(to_lanes(&planes[0][own]), to_lanes(&planes[1][own]), to_lanes(&planes[2][own]));
        };
        const Vectors position = vectors(positions_);
        const Vectors normal = vectors(normals_);
        Visibility sums{};
        Floats total = 0;
        for (int i = 0; i < 25; ++i) {
            const auto load = [&](const Plane& plane) { return to_lanes(&plane[neighbour(i)]); };
            const Floats weight = weights[i % 5] * weights[i / 5] * similarity(load, position, normal);
            for (std::size_t channel = 0; channel < measured_.size(); ++channel)
                sums[channel] += weight * load(measured_[channel]);
            total += weight;
        }
        any = 0;
        for (std::size_t channel = 0; channel < measured_.size(); ++channel) {
            const Floats mean = choose(total > 0, sums[channel] / total, 0);
            mean.copy_to(&smoothed_[channel][own], std::experimental::element_aligned);
            any += mean;
        }
        any.copy_to(&smoothed_sum_[own], std::experimental::element_aligned);
    }
}

Occlusion::Visibility Occlusion::visibility(const Floats& xs, const Floats& ys,
                                            const SurfaceHits& points) const {
    struct ProbeInterval {
        Ints before;
        Ints after;
        Floats fraction;
    };
    // All samples of a pixel ask the same four probes, which is quicker.
    const auto interval_of = [spacing = static_cast<float>(spacing_)](const Floats& coordinate, int count) {
        const Floats before = floor((floor(coordinate) + 0.5F) / spacing - 0.5F);
        const auto last = static_cast<float>(count - 1);
        return ProbeInterval{truncated(clamped(before, 0, last)) + border,
                             truncated(clamped(before + 1, 0, last)) + border,
                             clamped(coordinate / spacing - 0.5F - before, 0, 1)};
    };
    const ProbeInterval across = interval_of(xs, columns_);
    const ProbeInterval down = interval_of(ys, rows_);
    const std::array near{LaneIndices(down.before * row_length_ + across.before),
                          LaneIndices(down.before * row_length_ + across.after),
                          LaneIndices(down.after * row_length_ + across.before),
                          LaneIndices(down.after * row_length_ + across.after)};
    Visibility open{1, 1, 1, 1};
    Floats any = 0;
    for (const LaneIndices& probes : near) any += probes.gather(smoothed_sum_.data());
    if (none_of(any > 0)) return open;

    Visibility sums{};
    Floats total = 0;
    for (std::size_t i = 0; i < near.size(); ++i) {
        const auto load = [&](const Plane& plane) { return near[i].gather(plane.data()); };
        const Floats fraction = (i % 2 == 1 ? across.fraction : 1 - across.fraction) *
                                (i >= 2 ? down.fraction : 1 - down.fraction);
        // Where no probe is on the same surface, as in a crack, the small constant makes all four count.
        const Floats weight =
            (fraction + 0.01F) * (similarity(load, points.position, points.normal) + 0.001F);
        for (std::size_t channel = 0; channel < smoothed_.size(); ++channel)
            sums[channel] += weight * load(smoothed_[channel]);
        total += weight;
    }
    for (std::size_t channel = 0; channel < smoothed_.size(); ++channel)
        open[channel] -= sums[channel] / total;
    return open;
}

}  // namespace oscar::renderers
