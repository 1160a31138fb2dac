#include "renderers/volumes/volume_light.hpp"

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "renderers/tracing/lamp_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// The share of a lamp's light that a medium with no surface shows. It is the mean of a ball that is lit from
/// the front, and under the studio's lights it gives about the medium's own colour.
constexpr float scattered_share = 2.0F / 3;
/// Bricks blur a surface, which would then shade itself. So its light is read so many bricks in front of it.
constexpr float surface_lift = 2.5F;
/// Light is needed within so many bricks of what shows.
constexpr int lit_clearance = 4;
constexpr int shadow_rays_per_brick = 2;

/// Filters with weights of 1, 2 and 1 along each axis.
void blur(std::vector<float>& values, const glm::ivec3& counts) {
    std::size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= counts[axis++]) {
        const std::vector<float> before = values;
        const std::size_t length = stride * counts[axis];
        for (std::size_t first = 0; first < values.size(); first += length) {
            const float* from = &before[first];
            for (std::size_t i = 0; i < length; ++i) {
                const float earlier = from[i >= stride ? i - stride : i + stride];
                const float later = from[i + stride < length ? i + stride : i - stride];
                values[first + i] = 0.5F * from[i] + 0.25F * (earlier + later);
            }
        }
    }
}

Floats side_of(const Vectors& normal, const Vectors& view_direction) {
    return clamped(normal.dot(view_direction) * 5, -1, 1);
}

/// Spreads numbers from 0 to 15 evenly through a ball of radius 1.
Vectors point_in_ball(const Ints& numbers) {
    static const auto all = [] {
        std::array<glm::vec4, 16> points{};
        for (std::size_t i = 0; i < points.size(); ++i) {
            const float height = (static_cast<float>(i) - 7.5F) / 8;
            const float turn = 2.39996F * static_cast<float>(i);  // the golden angle
            points[i] = {std::sqrt(1 - height * height) * Vec2f(std::cos(turn), std::sin(turn)), height, 0};
            points[i] *= std::cbrt((static_cast<float>(i * 7 % 16) + 0.5F) / 16);
        }
        return points;
    }();
    const std::array<Floats, 4> words = gather_words(all.data(), from_lanes(numbers & 15));
    return {words[0], words[1], words[2]};
}

}  // namespace

void VolumeLight::for_each_packet(const auto& work) const {
    const Lattice<std::uint8_t>& bricks = grid_.bricks.clearances;
    for_each_index(bricks.counts.z, [&](std::size_t z) {
        check_interrupt();
        std::vector<int> wanted;
        const std::size_t first = z * bricks.slice();
        for (std::size_t i = 0; i < bricks.slice(); ++i) {
            if (bricks.items[first + i] <= lit_clearance) wanted.push_back(static_cast<int>(i));
        }
        // The last packet is filled up with repeats.
        while (wanted.size() % packet_size != 0) wanted.push_back(wanted.back());
        for (std::size_t i = 0; i < wanted.size(); i += packet_size) {
            const Ints places = Ints::load(&wanted[i]);
            const Floats y = floor((to_floats(places) + 0.5F) / static_cast<float>(bricks.counts.x));
            const Vectors brick(to_floats(places) - y * static_cast<float>(bricks.counts.x), y,
                                static_cast<float>(z));
            work(brick, glm::mat3(from_bricks_) * (brick + Vec3f(0.5F)) + Vec3f(from_bricks_[3]),
                 from_lanes(places + static_cast<int>(first)));
        }
    });
}

VolumeLight::VolumeLight(const Scenery& scenery, const Volumes& volumes, const PlacedVolume& volume,
                         const Surfaces* casters)
    : scenery_(scenery), grid_(*volume.grid), ambient_(scenery.ambient()) {
    const Mat4 to_bricks = scaling(Vec3(grid_.bricks.per_cell)) * Mat4(volume.to_voxels);
    to_bricks_ = Mat3(to_bricks);
    from_bricks_ = glm::inverse(to_bricks);
    const Vec3f sides = grid_.bricks.size * Vec3f(grid_.bricks.extinctions.counts);
    to_normals_ = glm::transpose(glm::mat3(volume.to_voxels)) * (glm::length(sides) / volume.units);
    if (grid_.sky.empty()) return;

    std::vector<std::vector<std::uint32_t>> words{{grid_.sky.begin(), grid_.sky.end()}};
    int channel = 0;
    for (const Lamp& lamp : scenery.lamps) {
        if (lamp.is_fill) continue;
        if (++channel % 4 == 0) words.emplace_back(grid_.sky.size());
        add_lamp(volumes, casters, lamp, channel % 4 * 8, words.back());
    }
    for (std::vector<std::uint32_t>& four : words)
        visibilities_.push_back({grid_.bricks.extinctions.counts, std::move(four)});
}

/// Rays differ from brick to brick, in a pattern that repeats every two. The blur then averages them all, so
/// that shadows are soft and have no noise.
std::vector<float> VolumeLight::shadows_of_surfaces(const Surfaces& casters, const Lamp& lamp) const {
    std::vector<float> passed(grid_.sky.size(), 1.0F);
    for_each_packet([&](const Vectors& brick, const Vectors& middle, const Packet<std::uint32_t>& indices) {
        const Ints pattern =
            (truncated(brick.x) & 1) | (truncated(brick.y) & 1) << 1 | (truncated(brick.z) & 1) << 2;
        Floats sum = 0;
        for (int i = 0; i < shadow_rays_per_brick; ++i) {
            const Ints number = pattern + 8 * i;
            const Vectors origin =
                middle + glm::mat3(from_bricks_) * point_in_ball(number * 5 + 3) * Floats(0.5F);
            const IncidentLight incident = incident_light(lamp, origin);
            const Vectors direction = (incident.direction + point_in_ball(number) * incident.spread).unit();
            sum += casters.transmittance({origin, direction, 0, incident.distance}).mean();
        }
        const Packet<float> each = from_lanes(sum * (1.0F / shadow_rays_per_brick));
        for (int lane = 0; lane < packet_size; ++lane) passed[indices[lane]] = each[lane];
    });
    blur(passed, grid_.bricks.extinctions.counts);
    return passed;
}

void VolumeLight::add_lamp(const Volumes& volumes, const Surfaces* casters, const Lamp& lamp, int shift,
                           std::vector<std::uint32_t>& words) const {
    const std::vector<float> unblocked =
        casters != nullptr ? shadows_of_surfaces(*casters, lamp) : std::vector<float>();
    const float head_start = grid_.lighting == VolumeLighting::surfaces ? 1.5F : 0.25F;  // in bricks
    for_each_packet([&](const Vectors&, const Vectors& middle, const Packet<std::uint32_t>& indices) {
        const IncidentLight incident = incident_light(lamp, middle);
        const Vectors among_bricks = to_bricks_ * incident.direction;
        const Floats near = head_start / sqrt(among_bricks.dot(among_bricks) + 1e-30F);
        Floats passed = volumes.transmittance({middle, incident.direction, near, incident.distance});
        if (casters != nullptr) passed *= gather(unblocked.data(), to_lanes(indices.data()));
        const Packet<std::uint32_t> bytes =
            from_lanes(truncated(clamped(passed, 0, 1) * 255 + 0.5F) << shift);
        for (int lane = 0; lane < packet_size; ++lane) words[indices[lane]] |= bytes[lane];
    });
}

inline VolumeLight::Facet VolumeLight::capped(const Facet& facet, const Vectors& among_voxels,
                                              const Vectors& view_direction) const {
    const Vectors per_depth = glm::max(grid_.bricks.per_cell, 1.0F);
    const auto nearness = [&](const Vectors& depth) {
        return clamped(Vectors(Vec3f(2)) - depth * per_depth * Floats(2), Vec3f(0), Vec3f(1));
    };
    const Bounds& domain = grid_.layout.domain;
    const Vectors faces =
        nearness(Vectors(Vec3f(domain.high)) - among_voxels) - nearness(among_voxels - Vec3f(domain.low));
    if (none_of(faces.l1_norm() > 0)) return facet;
    Vectors outwards = Vec3f(0);
    Floats share = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const Vectors normal = Vectors(glm::normalize(to_normals_[axis])) * faces[axis];
        const Floats weight = max(side_of(normal, view_direction), 0) * abs(faces[axis]);
        outwards = outwards + normal * weight;
        share = max(share, weight);
    }
    const Vectors normal =
        (facet.normal * (facet.side * facet.strength)).mixed(outwards.unit(), share).unit();
    return {choose(share > 0, normal, facet.normal), facet.strength + (1 - facet.strength) * share,
            choose(share > 0, side_of(normal, view_direction), facet.side)};
}

inline VolumeLight::Facet VolumeLight::facet_at(const Vectors& among_voxels, const Floats& value,
                                                const Vectors& view_direction) const {
    if (grid_.lighting != VolumeLighting::surfaces) return {Vec3f(0), 0, 0};
    const Voxels& voxels = grid_.layout.voxels;
    Vectors gradient;
    if (voxels.are_labels) {
        gradient = voxels.gradient(among_voxels - Vec3f(0.5F),
                                   [&](const Floats& other) { return choose(other == value, 1, 0); });
    } else {
        gradient = voxels.gradient(among_voxels, [&](const Floats& other) {
            return choose(are_numbers(other), other, value);
        }) * grid_.table.slope_at(value);
    }
    gradient = to_normals_ * choose(gradient.l1_norm() < 1e12F, gradient, Vec3f(0));
    // A field that changes by less than a tenth of its colour range across the whole volume counts as flat.
    const Floats squared = gradient.dot(gradient);
    const Vectors normal = gradient.unit();
    return capped({normal, squared / (squared + 0.01F), side_of(normal, view_direction)}, among_voxels,
                  view_direction);
}

Vectors VolumeLight::shade(const Medium& medium, const Vectors& position, const Vectors& among_voxels,
                           const Floats& value, const Vectors& view_direction) const {
    const Facet facet = facet_at(among_voxels, value, view_direction);
    const Vectors front = facet.normal * (facet.side * facet.strength);
    const Vectors among_bricks =
        among_voxels * grid_.bricks.per_cell - Vec3f(0.5F) +
        (to_bricks_ * facet.normal).unit() * (facet.side * facet.strength * surface_lift);
    LatticeCell cell;
    std::size_t channel = 0;
    const auto next_visibility = [&]() -> Floats {
        if (visibilities_.empty()) return 1;
        if (channel % 4 == 0) cell = visibilities_[channel / 4].cell_at(among_bricks);
        const auto shift = static_cast<int>(channel++ % 4 * 8);
        return cell.mixed([&](const Floats& word) { return to_floats(to_bits(word) >> shift & 255); }) *
               (1.0F / 255);
    };

    // A cap's light is read beyond the bricks, where nothing hides the sky.
    const Vectors beyond =
        among_bricks - clamped(among_bricks, Vec3f(-0.5F), Vec3f(grid_.bricks.extinctions.counts) - 0.5F);
    const Floats hidden = (1 - next_visibility()) * max(1 - beyond.l1_norm(), 0);

    // From here on it is as for a plain surface.
    const Floats ambient_visibility = 1 - 0.85F * hidden;
    const Floats from_above = front.dot(scenery_.up) * ((scenery_.sky_light - scenery_.ground_light) / 2);
    Vectors diffuse = (Vectors(ambient_) + Vectors::all(from_above)) * ambient_visibility;
    Vectors highlights = Vec3f(0);
    for (const Lamp& lamp : scenery_.lamps) {
        const IncidentLight incident = incident_light(lamp, position);
        const Floats arriving = incident.strength * (lamp.is_fill ? ambient_visibility : next_visibility());
        const Floats cosine = facet.normal.dot(incident.direction);
        const Floats facing = (abs(cosine) + cosine * facet.side) * (0.5F * facet.strength);
        diffuse =
            diffuse + Vectors(lamp.color) * (arriving * (facing + scattered_share * (1 - facet.strength)));
        if (lamp.is_fill) continue;
        const Floats halfway = abs(facet.normal.dot((view_direction + incident.direction).unit()));
        highlights = highlights + Vectors(lamp.color) * (arriving * facing * plain_highlight(halfway));
    }
    return min(medium.color * diffuse + highlights * medium.extinction, Vectors::all(medium.extinction));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
