#include "renderers/raytracer/shader.hpp"

#include <algorithm>
#include <cmath>

namespace oscar {
namespace {

constexpr int most_layers = 64;
constexpr float least_weight = 1.0F / 1024;
constexpr float far_away = 1e30F;

/// Raised to the 64th power.
float sharpened(float cosine) {
    for (int i = 0; i < 6; ++i) cosine *= cosine;
    return cosine;
}

Vec3f unit_or(const Vec3f& vector, const Vec3f& fallback) {
    const float squared = glm::dot(vector, vector);
    return squared > 1e-30F && squared < 1e30F ? vector / std::sqrt(squared) : fallback;
}

bool any_live(const Packet<Ray>& rays) {
    return std::any_of(rays.begin(), rays.end(), [](const Ray& ray) { return ray.is_live(); });
}

/// Lets a ray go on behind what it hit, if enough of it gets through.
void pass_through(Ray& ray, const Hit& hit, float weight) {
    ray.near = hit.distance;
    if (hit.thing == Hit::nothing || weight < least_weight) ray.far = -1;
}

}  // namespace

Shader::Shader(const Shot& shot, const Scenery& scenery, const EmbreeWorld& world)
    : scenery_(scenery),
      world_(world),
      centre_(glm::vec2(shot.settings.size.width, shot.settings.size.height) / 2.0F),
      pixel_size_(static_cast<float>(scenery.half_height) / centre_.y),
      has_shadows_(shot.settings.shadows) {
    for (const Scenery::Thing& thing : scenery.things) {
        looks_.push_back(look_of(thing));
        has_glass_ = has_glass_ || looks_.back().opacity < 1;
    }
    for (int row = 0; row < shot.settings.size.height; ++row) backgrounds_.push_back(background_at(shot, row).linear());
}

Shader::Look Shader::look_of(const Scenery::Thing& thing) {
    const Material& material = *thing.material;
    const Mat3 normal_transform = glm::transpose(glm::inverse(Mat3(thing.transform)));
    Look look{.geometry = thing.geometry.get(),
              .normal_transform = glm::mat3(normal_transform / std::cbrt(std::abs(glm::determinant(normal_transform)))),
              .color = material.color.linear(),
              .opacity = static_cast<float>(material.opacity),
              .is_ground = thing.is_ground};
    if (!material.color_map || thing.geometry->fields.empty()) return look;

    // Every stop falls on a step, so kinds get their colours exactly.
    const ColorMap& map = *material.color_map;
    const double width = map.range.high > map.range.low ? map.range.high - map.range.low : 0;
    const std::size_t spans = std::max<std::size_t>(map.stops.size() - 1, 1);
    const std::size_t steps = width > 0 ? spans * (1 + 1023 / spans) : 0;
    look.field = thing.geometry->fields.data();
    look.first_value = width > 0 ? static_cast<float>(map.range.low) : 0;
    look.steps_per_value = width > 0 ? static_cast<float>(static_cast<double>(steps) / width) : 0;
    for (std::size_t step = 0; step <= steps; ++step) {
        look.palette.push_back(map.at(width > 0 ? map.range.low + width * static_cast<double>(step) / static_cast<double>(steps) : 0).linear());
    }
    look.palette.push_back(map.at(NAN).linear());
    return look;
}

Vec3f Shader::color_of(const Look& look, const Hit& hit) {
    if (look.field == nullptr) return look.color;
    const std::vector<float>& values = *look.field->values;
    float value = 0;
    if (look.geometry->triangles && !look.field->info.on_cells) {
        // Values are interpolated, not colours, so that every colour on a face is one of the map's.
        const Triangle& corners = (*look.geometry->triangles)[hit.primitive];
        value = values[corners[0]] + hit.u * (values[corners[1]] - values[corners[0]]) + hit.v * (values[corners[2]] - values[corners[0]]);
    } else {
        value = values[hit.primitive];
    }
    const float step = (value - look.first_value) * look.steps_per_value + 0.5F;
    if (std::isnan(step)) return look.palette.back();
    return look.palette[static_cast<std::size_t>(std::clamp(step, 0.0F, static_cast<float>(look.palette.size() - 2)))];
}

Shader::Point Shader::point_of(const Ray& ray, const Hit& hit) const {
    const Look& look = looks_[hit.thing];
    const Geometry& geometry = *look.geometry;
    const Vec3f to_eye = -glm::normalize(ray.direction);
    // Scaled first, since the normal of a triangle is as small as its area.
    const float largest = std::max({std::abs(hit.normal.x), std::abs(hit.normal.y), std::abs(hit.normal.z)});
    Vec3f face = unit_or(look.normal_transform * (hit.normal / largest), to_eye);
    if (glm::dot(face, to_eye) < 0) face = -face;
    Vec3f normal = face;
    if (geometry.normals) {
        const Triangle& corners = (*geometry.triangles)[hit.primitive];
        const std::vector<Vec3f>& normals = *geometry.normals;
        const Vec3f smooth = normals[corners[0]] * (1 - hit.u - hit.v) + normals[corners[1]] * hit.u + normals[corners[2]] * hit.v;
        normal = unit_or(look.normal_transform * smooth, face);
        if (glm::dot(normal, face) < 0) normal = -normal;
    }

    const Vec3f position = ray.direction * hit.distance;
    float haze = 0;
    if (look.is_ground) {
        const auto radius = static_cast<float>(scenery_.ground_radius);
        haze = glm::smoothstep(0.03F * radius, 0.15F * radius, glm::length(position));
    }
    constexpr float lift = 1e-4F;
    return {.position = position + face * (lift * hit.distance),
            .normal = normal,
            .to_eye = to_eye,
            .color = color_of(look, hit),
            .opacity = look.opacity,
            .gloss = look.is_ground ? 0 : 0.3F,
            .haze = haze};
}

Packet<float> Shader::transmittance(Packet<Ray> rays) const {
    Packet<float> passed;
    passed.fill(1);
    if (!has_glass_) {
        const Packet<bool> blocked = world_.are_blocked(rays, true);
        std::transform(blocked.begin(), blocked.end(), passed.begin(), [](bool is_dark) { return is_dark ? 0.0F : 1.0F; });
        return passed;
    }
    Packet<Hit> hits;
    for (int layer = 0; layer < most_layers && any_live(rays); ++layer) {
        world_.find_next_hits(rays, hits, true);
        for (int i = 0; i < packet_size; ++i) {
            if (hits[i].thing != Hit::nothing) passed[i] *= 1 - looks_[hits[i].thing].opacity;
            pass_through(rays[i], hits[i], passed[i]);
        }
    }
    return passed;
}

Packet<Vec3f> Shader::light(const Packet<Point>& points, const Packet<Hit>& hits) const {
    Packet<Vec3f> colors{};
    for (int i = 0; i < packet_size; ++i) {
        if (hits[i].thing == Hit::nothing) continue;
        const float upness = (1 + glm::dot(points[i].normal, scenery_.up)) / 2;
        colors[i] = points[i].color * (scenery_.ground_light + (scenery_.sky_light - scenery_.ground_light) * upness);
    }
    for (const Scenery::Lamp& lamp : scenery_.lamps) {
        Packet<float> facing{};
        for (int i = 0; i < packet_size; ++i) {
            if (hits[i].thing != Hit::nothing) facing[i] = glm::dot(points[i].normal, lamp.towards);
        }
        Packet<float> passed;
        passed.fill(1);
        if (lamp.casts_shadows && has_shadows_) {
            Packet<Ray> rays{};
            for (int i = 0; i < packet_size; ++i) {
                if (facing[i] > 0) rays[i] = {points[i].position, lamp.towards, 0, far_away};
            }
            if (any_live(rays)) passed = transmittance(rays);
        }
        for (int i = 0; i < packet_size; ++i) {
            if (facing[i] <= 0) continue;
            const Point& point = points[i];
            // Only lamps that cast shadows glint, so what faces the camera keeps its own colour.
            const float glint = lamp.casts_shadows ? point.gloss * sharpened(glm::dot(point.normal, unit_or(lamp.towards + point.to_eye, Vec3f(0)))) : 0;
            colors[i] += lamp.color * (point.color + glint) * (facing[i] * passed[i]);
        }
    }
    return colors;
}

Packet<Sample> Shader::shade(const Packet<glm::vec2>& places, int count) const {
    Packet<Ray> rays{};
    Packet<Vec3f> backgrounds{};
    for (int i = 0; i < count; ++i) {
        const glm::vec2 offset = (places[i] - centre_) * pixel_size_;
        // With a z of -1, the distance along a ray is its depth.
        rays[i] = {Vec3f(0), {offset.x, -offset.y, -1}, static_cast<float>(scenery_.depths.low),
                   static_cast<float>(std::min<double>(scenery_.depths.high, far_away))};
        backgrounds[i] = backgrounds_[std::min(static_cast<std::size_t>(places[i].y), backgrounds_.size() - 1)];
    }

    Packet<Sample> samples;
    Packet<float> weights;
    weights.fill(1);
    Packet<Hit> hits;
    for (int layer = 0; layer < most_layers && any_live(rays); ++layer) {
        world_.find_next_hits(rays, hits, true);
        if (std::all_of(hits.begin(), hits.end(), [](const Hit& hit) { return hit.thing == Hit::nothing; })) break;
        Packet<Point> points;
        for (int i = 0; i < count; ++i) {
            if (hits[i].thing != Hit::nothing) points[i] = point_of(rays[i], hits[i]);
        }
        const Packet<Vec3f> colors = light(points, hits);
        for (int i = 0; i < count; ++i) {
            if (hits[i].thing != Hit::nothing) {
                const Vec3f seen = glm::mix(glm::min(colors[i], 1.0F), backgrounds[i], points[i].haze);
                samples[i].color += seen * (weights[i] * points[i].opacity);
                weights[i] *= 1 - points[i].opacity;
                const std::uint32_t sphere = looks_[hits[i].thing].geometry->triangles ? 0 : hits[i].primitive;
                samples[i].surface = samples[i].surface * 31 + (hits[i].thing + 1) * 0x9E3779B1U + sphere;
            }
            pass_through(rays[i], hits[i], weights[i]);
        }
    }
    for (int i = 0; i < count; ++i) samples[i].color += backgrounds[i] * weights[i];
    return samples;
}

}  // namespace oscar
