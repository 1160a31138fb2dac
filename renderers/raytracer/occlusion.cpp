#include "renderers/raytracer/occlusion.hpp"
#include "renderers/raytracer/lamp_light.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace oscar {
namespace {

constexpr int period = 3;
constexpr int patterns = period * period;
/// How far away things still shut out light, as a share of the picture's height at the focal point.
constexpr float reach = 0.14F;
constexpr float narrowest_sun = 0.015F;

/// A sunflower spiral lifted onto the hemisphere round z, which weights directions by their cosine.
std::array<Vectors, patterns> make_directions() {
    constexpr float golden_angle = std::numbers::pi_v<float> * (3 - 2.2360680F);
    std::array<Vectors, patterns> all;
    for (int pattern = 0; pattern < patterns; ++pattern) {
        GatheredVectors directions;
        for (int lane = 0; lane < packet_size; ++lane) {
            const auto seed = static_cast<float>(lane * patterns + pattern);
            // The lowest directions are left out: on a faceted surface they would hit the next facet.
            const float radius = 0.97F * std::sqrt((seed + 0.5F) / (packet_size * patterns));
            directions.set(lane, {radius * std::cos(seed * golden_angle),
                                  radius * std::sin(seed * golden_angle), std::sqrt(1 - radius * radius)});
        }
        all[pattern] = directions.lanes();
    }
    return all;
}

/// Duff and others' basis. Its one seam is where a normal points away from the camera.
Vectors around(const Vec3f& normal, const Vectors& local) {
    const float a = -1 / std::max(1 + normal.z, 1e-4F);
    const Vec3f tangent(1 + normal.x * normal.x * a, normal.x * normal.y * a, -normal.x);
    const Vec3f bitangent(normal.x * normal.y * a, 1 + normal.y * normal.y * a, -normal.y);
    return Vectors(tangent) * local.x + Vectors(bitangent) * local.y + Vectors(normal) * local.z;
}

}  // namespace

Occlusion::Occlusion(const Surfaces& surfaces)
    : scenery_(surfaces.scenery),
      spacing_(scenery_.shot.settings.size.height < 600 ? 2 : 3),
      columns_((scenery_.shot.settings.size.width + spacing_ - 1) / spacing_),
      rows_((scenery_.shot.settings.size.height + spacing_ - 1) / spacing_),
      step_(static_cast<float>(spacing_) * scenery_.pixel_size),
      probes_(static_cast<std::size_t>(columns_) * rows_),
      is_dark_(probes_.size()) {
    for (std::size_t i = 0; i < scenery_.lamps.size() && wide_lamps_.size() < channels - 1; ++i) {
        // Probes would blur the sun's shadow far more than the sun does.
        const Lamp& lamp = scenery_.lamps[i];
        if (!lamp.is_fill && lamp.radius > (lamp.kind == LightKind::distant ? narrowest_sun : 0))
            wide_lamps_.push_back(i);
    }
    tbb::parallel_for(0, rows_, [&](int row) { measure_row(surfaces, row); });
    tbb::parallel_for(0, rows_, [&](int row) { smooth_row(row); });
}

inline std::size_t Occlusion::index(int column, int row) const {
    return static_cast<std::size_t>(std::clamp(row, 0, rows_ - 1)) * columns_ +
           std::clamp(column, 0, columns_ - 1);
}

void Occlusion::measure_row(const Surfaces& surfaces, int row) {
    static const auto directions = make_directions();
    const auto spacing = static_cast<float>(spacing_);
    const float length = reach * step_ * static_cast<float>(rows_);
    for (int first = 0; first < columns_; first += packet_size) {
        const Floats columns([&](int lane) { return static_cast<float>(first + lane); });
        const Rays rays =
            surfaces.camera_rays((columns + 0.5F) * spacing, (static_cast<float>(row) + 0.5F) * spacing);
        Hits hits;
        surfaces.world.find_next_hits(rays, hits, true);
        if (!hits.any()) continue;
        const Points points = surfaces.points_of(rays, hits);
        std::array<Arrival, channels - 1> arrivals;
        for (std::size_t i = 0; i < wide_lamps_.size(); ++i)
            arrivals[i] = arrival_of(scenery_.lamps[wide_lamps_[i]], points.position);
        for (int lane = 0; lane < std::min(packet_size, columns_ - first); ++lane) {
            if (points.opacity[lane] == 0) continue;
            Probe& made = probes_[static_cast<std::size_t>(row) * columns_ + first + lane];
            made.position = points.position.lane(lane);
            made.normal = points.normal.lane(lane);
            const Vectors& local = directions[row % period * period + (first + lane) % period];
            // Bumps tilt the normal, but must not send rays into the surface.
            const Vec3f face = points.face.lane(lane);
            const Vec3f outwards = glm::dot(face, made.normal) > 0.97F ? made.normal : face;
            made.measured.x =
                reduce(surfaces.transmittance({made.position, around(outwards, local), 0, length}, false)
                           .mean()) /
                packet_size;
            for (int i = 0; i < static_cast<int>(wide_lamps_.size()); ++i) {
                const Arrival& arrival = arrivals[i];
                const float spread = arrival.spread[lane];
                const Vec3f towards = arrival.direction.lane(lane);
                const float side = towards.z < -0.9F ? -1 : 1;
                const Vectors to_lamp = around(towards * side, {local.x * spread, local.y * spread, side});
                // What is behind the surface itself is no shadow: shading sees to that.
                const LaneMask in_front = to_lamp.dot(outwards) > (points.is_ground[lane] > 0 ? 0 : 0.1F);
                made.measured[i + 1] = made.measured.x;
                if (none_of(in_front)) continue;
                const Floats passed =
                    surfaces
                        .transmittance(
                            {made.position, to_lamp, 0, choose(in_front, arrival.distance[lane], -1)}, true)
                        .mean();
                made.measured[i + 1] =
                    reduce(choose(in_front, passed, 0)) / static_cast<float>(popcount(in_front));
            }
            is_dark_[index(first + lane, row)] = made.measured != glm::vec4(1) ? 1 : 0;
        }
    }
}

inline float Occlusion::Probe::likeness(const Vec3f& other_position, const Vec3f& other_normal,
                                        float tolerance) const {
    const float off_plane = std::abs(glm::dot(position - other_position, other_normal)) / tolerance;
    return std::clamp(2 - off_plane, 0.0F, 1.0F) *
           std::clamp(3 * glm::dot(normal, other_normal) - 1.5F, 0.0F, 1.0F);
}

void Occlusion::smooth_row(int row) {
    // Three by three, twice over.
    constexpr std::array<float, 5> weights{1, 2, 3, 2, 1};
    for (int column = 0; column < columns_; ++column) {
        Probe& centre = probes_[static_cast<std::size_t>(row) * columns_ + column];
        if (centre.normal == Vec3f(0)) continue;
        glm::vec4 darkness(0);
        float total = 0;
        bool is_any_dark = false;
        for (int i = 0; i < 25 && !is_any_dark; ++i)
            is_any_dark = is_dark_[index(column + i % 5 - 2, row + i / 5 - 2)] != 0;
        for (int i = 0; i < 25 && is_any_dark; ++i) {
            const Probe& other = probe(column + i % 5 - 2, row + i / 5 - 2);
            const float weight =
                weights[i % 5] * weights[i / 5] *
                other.likeness(centre.position, centre.normal, step_ * scenery_.spread_at(centre.position.z));
            darkness += weight * (1.0F - other.measured);
            total += weight;
        }
        if (total > 0) centre.smoothed = 1.0F - darkness / total;
    }
}

glm::vec4 Occlusion::openness(const glm::vec2& place, const Vec3f& position, const Vec3f& normal) const {
    const glm::vec2 grid = place / static_cast<float>(spacing_) + 0.5F;
    const glm::ivec2 after(grid);
    const glm::vec2 share = grid - glm::vec2(after);
    const std::array<const Probe*, 4> near{&probe(after.x - 1, after.y - 1), &probe(after.x, after.y - 1),
                                           &probe(after.x - 1, after.y), &probe(after.x, after.y)};
    if (std::all_of(near.begin(), near.end(), [](const Probe* one) { return one->smoothed == glm::vec4(1); }))
        return glm::vec4(1);
    const std::array<float, 4> shares{(1 - share.x) * (1 - share.y), share.x * (1 - share.y),
                                      (1 - share.x) * share.y, share.x * share.y};
    glm::vec4 sum(0);
    float total = 0;
    for (std::size_t i = 0; i < near.size(); ++i) {
        // Where no probe is on the same surface, as in a crack, they all have a say.
        const float weight =
            (shares[i] + 0.01F) *
            (near[i]->likeness(position, normal, step_ * scenery_.spread_at(position.z)) + 0.001F);
        sum += weight * near[i]->smoothed;
        total += weight;
    }
    return sum / total;
}

}  // namespace oscar
