#include "renderers/raytracer/shader.hpp"

#include <algorithm>
#include <cmath>

#include "renderers/raytracer/occlusion.hpp"
#include "stage/color/texture.hpp"

namespace oscar {
namespace {

constexpr int most_layers = 64;
constexpr float least_weight = 1.0F / 1024;
constexpr float gloss = 0.35F;

/// Raised to the 64th power.
Floats sharpened(Floats cosine) {
    cosine = max(cosine, Floats(0.5F));  // lower ones would end as denormals, which are slow
    for (int i = 0; i < 6; ++i) cosine *= cosine;
    return cosine;
}

/// Lets rays go on behind what they hit, where enough of them gets through.
void pass_through(Rays& rays, const Hits& hits, const LaneMask& go_on) {
    rays.near = to_lanes(hits.distance.data());
    rays.far = choose(go_on, rays.far, -1);
}

}  // namespace

Shader::Shader(const Shot& shot, const Scenery& scenery, const EmbreeWorld& world)
    : scenery_(scenery),
      world_(world),
      centre_(glm::vec2(shot.settings.size.width, shot.settings.size.height) / 2.0F),
      pixel_size_(static_cast<float>(scenery.half_height) / centre_.y),
      has_shadows_(shot.settings.shadows),
      is_clear_(shot.background.empty()) {
    for (const Scenery::Thing& thing : scenery.things) {
        looks_.push_back(look_of(thing));
        has_glass_ = has_glass_ || looks_.back().opacity < 1;
    }
    for (int row = 0; row < shot.settings.size.height; ++row)
        backgrounds_.push_back(background_at(shot, row).linear());
}

Shader::Look Shader::look_of(const Scenery::Thing& thing) {
    const Material& material = *thing.material;
    const Mat3 normal_transform = glm::transpose(glm::inverse(Mat3(thing.transform)));
    const Geometry& geometry = *thing.geometry;
    Look look{.triangles = geometry.triangles ? geometry.triangles->data() : nullptr,
              .normals = geometry.normals ? geometry.normals->data() : nullptr,
              .normal_corners = geometry.normals ? geometry.normal_corners->data() : nullptr,
              .normal_transform =
                  glm::mat3(normal_transform / std::cbrt(std::abs(glm::determinant(normal_transform)))),
              .color = material.color.linear(),
              .opacity = static_cast<float>(material.opacity),
              .is_ground = thing.is_ground ? 1.0F : 0.0F,
              .sticks = geometry.bonds ? geometry.bonds->data() : nullptr,
              .first_stick =
                  geometry.triangles ? Hits::nothing : static_cast<std::uint32_t>(geometry.points->size())};
    if (!material.color_map || geometry.fields.empty()) {
        if (geometry.colors || (geometry.texture && geometry.uvs)) look.painted = &geometry;
        look.scale = static_cast<float>(std::cbrt(std::abs(glm::determinant(Mat3(thing.transform)))));
        return look;
    }

    // Every stop falls on a step, so kinds get their colours exactly.
    const ColorMap& map = *material.color_map;
    const std::size_t spans = std::max<std::size_t>(map.stops.size() - 1, 1);
    const std::size_t count = map.bands > 0 ? map.bands : 2 * spans * (1 + 511 / spans) + 1;
    look.map = &map;
    look.values = geometry.fields[0].values->data();
    look.values_on_corners = geometry.triangles && !geometry.fields[0].info.on_cells;
    for (std::size_t step = 0; step < count; ++step) {
        const auto place = static_cast<double>(step);
        look.palette.push_back(map.at_fraction(map.bands > 0 ? (place + 0.5) / map.bands
                                                             : place / static_cast<double>(count - 1))
                                   .linear());
    }
    for (const Color& color :
         {map.below.value_or(map.at_fraction(0)), map.above.value_or(map.at_fraction(1)), map.missing})
        look.palette.push_back(color.linear());
    return look;
}

const Vec3f& Shader::color_of(const Look& look, const Hits& hits, int lane) {
    if (look.values == nullptr) return look.color;
    float value = 0;
    if (look.values_on_corners) {
        // Values are interpolated, not colours, so that every colour on a face is one of the map's.
        const Triangle& corners = look.triangles[hits.primitive[lane]];
        const float first = look.values[corners[0]];
        value = first + hits.u[lane] * (look.values[corners[1]] - first) +
                hits.v[lane] * (look.values[corners[2]] - first);
    } else {
        value = look.values[item_of(look, hits, lane)];
    }
    constexpr double rounding = 1e-6;
    const double fraction = look.map->fraction_of(value);
    const std::size_t count = look.palette.size() - 3;
    if (!(fraction >= -rounding && fraction <= 1 + rounding))
        return look.palette[count + (std::isnan(fraction) ? 2 : (fraction > 0 ? 1 : 0))];
    const double step = look.map->bands > 0 ? fraction * static_cast<double>(count)
                                            : fraction * static_cast<double>(count - 1) + 0.5;
    return look.palette[std::min(static_cast<std::size_t>(std::max(step, 0.0)), count - 1)];
}

Vec3f Shader::paint_of(const Look& look, const Hits& hits, int lane, float width) {
    const Geometry& geometry = *look.painted;
    const auto over = [&](std::size_t index) {
        const Rgba& own = (*geometry.colors)[index];
        return glm::mix(look.color, Vec3f(linear_of(own.r), linear_of(own.g), linear_of(own.b)),
                        static_cast<float>(own.a) / 255);
    };
    if (look.triangles == nullptr) return geometry.colors ? over(item_of(look, hits, lane)) : look.color;
    const std::size_t first = 3 * static_cast<std::size_t>(hits.primitive[lane]);
    const Vec3f shares(1 - hits.u[lane] - hits.v[lane], hits.u[lane], hits.v[lane]);
    const Vec3f color =
        geometry.colors ? glm::mat3(over(first), over(first + 1), over(first + 2)) * shares : look.color;
    if (!geometry.texture || !geometry.uvs) return color;

    const Vec2f& uv = (*geometry.uvs)[first];
    const glm::mat2 uv_edges((*geometry.uvs)[first + 1] - uv, (*geometry.uvs)[first + 2] - uv);
    const auto corner = [&](int i) { return (*geometry.points)[look.triangles[hits.primitive[lane]][i]]; };
    const float area = glm::length(glm::cross(corner(1) - corner(0), corner(2) - corner(0)));
    const float uv_width = width / look.scale * std::sqrt(std::abs(glm::determinant(uv_edges)) / area);
    return color * geometry.texture->color_at(uv + uv_edges * Vec2f(shares.y, shares.z), uv_width);
}

Rays Shader::camera_rays(const Floats& xs, const Floats& ys) const {
    if (scenery_.is_orthographic)
        return {{(xs - centre_.x) * pixel_size_, (centre_.y - ys) * pixel_size_, Scenery::reach_behind},
                Vec3f(0, 0, -1),
                static_cast<float>(scenery_.depths.low + Scenery::reach_behind),
                static_cast<float>(std::min<double>(scenery_.depths.high + Scenery::reach_behind, far_away))};
    // With a z of -1, the distance along a ray is its depth.
    return {Vec3f(0),
            {(xs - centre_.x) * pixel_size_, (centre_.y - ys) * pixel_size_, -1},
            static_cast<float>(scenery_.depths.low),
            static_cast<float>(std::min<double>(scenery_.depths.high, far_away))};
}

Shader::Points Shader::points_of(const Rays& rays, const Hits& hits) const {
    // Scaled first, since the normal of a triangle is as small as its area.
    const Vectors scaled =
        hits.normal * (1 / (abs(hits.normal.x) + abs(hits.normal.y) + abs(hits.normal.z) + 1e-36F));
    GatheredVectors faces{from_lanes(scaled.x), from_lanes(scaled.y), from_lanes(scaled.z)};
    GatheredVectors normals;
    GatheredVectors colors;
    Packet<float> opacities{};
    Packet<float> grounds{};
    for (int lane = 0; lane < packet_size; ++lane) {
        if (hits.thing[lane] == Hits::nothing) continue;
        const Look& look = looks_[hits.thing[lane]];
        const Vec3f face = look.normal_transform * faces.get(lane);
        faces.set(lane, face);
        Vec3f normal = face;
        if (look.normals != nullptr) {
            const Triangle& corners = look.normal_corners[hits.primitive[lane]];
            const Vec3f& first = look.normals[corners[0]];
            normal = look.normal_transform * (first + (look.normals[corners[1]] - first) * hits.u[lane] +
                                              (look.normals[corners[2]] - first) * hits.v[lane]);
        }
        normals.set(lane, normal);
        if (look.painted != nullptr) {
            // A slanting surface spreads a pixel one way only, so this goes half-way to that.
            const float slant =
                std::abs(glm::dot(glm::normalize(face), glm::normalize(rays.direction.lane(lane))));
            const float width =
                pixel_size_ * scenery_.spread_at(-hits.distance[lane]) / std::sqrt(std::max(slant, 0.01F));
            colors.set(lane, paint_of(look, hits, lane, width));
        } else {
            colors.set(lane, color_of(look, hits, lane));
        }
        opacities[lane] = look.opacity;
        grounds[lane] = look.is_ground;
    }

    // Both sides of a surface look alike.
    const Vectors to_eye = rays.direction.unit() * Floats(-1);
    Vectors face = faces.lanes().unit();
    face = face * choose(face.dot(to_eye) < 0, -1, 1);
    const Vectors normal = normals.lanes().unit();
    const Floats distance = to_lanes(hits.distance.data());
    constexpr float lift = 1e-4F;
    return {.position = rays.origin + (rays.direction + face * Floats(lift)) * distance,
            .normal = normal * choose(normal.dot(face) < 0, -1, 1),
            .to_eye = to_eye,
            .color = colors.lanes(),
            .opacity = to_lanes(opacities.data()),
            .is_ground = to_lanes(grounds.data())};
}

Shader::Points Shader::first_points(const Floats& xs, const Floats& ys) const {
    const Rays rays = camera_rays(xs, ys);
    Hits hits;
    world_.find_next_hits(rays, hits, true);
    return points_of(rays, hits);
}

Floats Shader::transmittance(Rays rays, bool coherent) const {
    if (!has_glass_) return choose(world_.are_blocked(rays, coherent), 0, 1);
    Floats passed = 1;
    Hits hits;
    for (int layer = 0; layer < most_layers && any_of(rays.live()); ++layer) {
        world_.find_next_hits(rays, hits, coherent);
        const Floats opacity([&](int lane) {
            return hits.thing[lane] != Hits::nothing ? looks_[hits.thing[lane]].opacity : 0;
        });
        passed *= 1 - opacity;
        pass_through(rays, hits, opacity > 0 && passed >= least_weight);
    }
    return passed;
}

Vectors Shader::light(const Points& points, const std::optional<Vectors>& openness) const {
    const Floats upness = (1 + points.normal.dot(scenery_.up)) * 0.5F;
    // Light that has bounced about keeps even a closed corner from going black.
    const Floats shelter = openness ? 0.15F + 0.85F * openness->x : Floats(1);
    Vectors color =
        points.color *
        ((scenery_.ground_light + (scenery_.sky_light - scenery_.ground_light) * upness) * shelter);
    for (const Scenery::Lamp& lamp : scenery_.lamps) {
        Floats strength = max(points.normal.dot(lamp.towards), Floats(0));
        if (!lamp.casts_shadows) {
            color = color + points.color * lamp.color * (strength * shelter);
            continue;
        }
        if (openness && lamp.spread > 0) {
            strength *= openness->y;
        } else if (const LaneMask is_lit = strength > 0; has_shadows_ && any_of(is_lit)) {
            strength *= transmittance({points.position, lamp.towards, 0, choose(is_lit, far_away, -1)}, true);
        }
        const Floats glint = gloss * (1 - points.is_ground) *
                             sharpened(points.normal.dot((points.to_eye + lamp.towards).unit()));
        color = color + (points.color + Vectors(glint, glint, glint)) * lamp.color * strength;
    }
    return {min(color.x, Floats(1)), min(color.y, Floats(1)), min(color.z, Floats(1))};
}

Samples Shader::shade(const Floats& xs, const Floats& ys, const Occlusion* occlusion) const {
    const Packet<float> rows = from_lanes(min(ys, Floats(static_cast<float>(backgrounds_.size() - 1))));
    GatheredVectors behind;
    for (int lane = 0; lane < packet_size; ++lane)
        behind.set(lane, backgrounds_[static_cast<int>(rows[lane])]);
    const Vectors background = behind.lanes();

    Rays rays = camera_rays(xs, ys);
    Samples samples{Vec3f(0), 0, {}};
    Floats weight = 1;
    Hits hits;
    for (int layer = 0; layer < most_layers && any_of(rays.live()); ++layer) {
        world_.find_next_hits(rays, hits, true);
        if (!hits.any()) break;
        const Points points = points_of(rays, hits);
        const bool is_probed = occlusion != nullptr && layer == 0;
        GatheredVectors openness;
        for (int lane = 0; lane < packet_size; ++lane) {
            const std::uint32_t thing = hits.thing[lane];
            if (thing == Hits::nothing) continue;
            const std::uint32_t sphere = looks_[thing].triangles != nullptr ? 0 : hits.primitive[lane];
            samples.surface[lane] = samples.surface[lane] * 31 + (thing + 1) * 0x9E3779B1U + sphere;
            if (is_probed)
                openness.set(lane, {occlusion->openness({xs[lane], ys[lane]}, points.position.lane(lane),
                                                        points.normal.lane(lane)),
                                    0});
        }
        Floats solidity = 1;
        Vectors seen = light(points, is_probed ? std::optional(openness.lanes()) : std::nullopt);
        if (any_of(points.is_ground > 0)) {
            // The ground fades into the background, so there is no horizon.
            const Floats out =
                sqrt(points.position.dot(points.position)) / static_cast<float>(scenery_.ground_radius);
            const Floats haze = points.is_ground * min(max((out - 0.03F) / 0.12F, Floats(0)), Floats(1));
            const Floats fading = haze * haze * (3 - 2 * haze);
            seen = seen + (background - seen) * fading;
            if (is_clear_) solidity -= fading;
        }
        samples.color = samples.color + seen * (weight * points.opacity);
        samples.cover += solidity * weight * points.opacity;
        weight *= 1 - points.opacity;
        pass_through(rays, hits, points.opacity > 0 && weight >= least_weight);
    }
    samples.color = samples.color + background * weight;
    return samples;
}

}  // namespace oscar
