#include "renderers/common/air.hpp"

namespace oscar {

namespace {

constexpr std::size_t density_steps = 1024;

/// `stops` are (fraction, opacity).
double opacity_at(const std::vector<Vec2>& stops, double fraction) {
    const auto after = std::ranges::upper_bound(stops, fraction, {}, [](const Vec2& stop) { return stop.x; });
    if (after == stops.begin() || after == stops.end())
        return (after == stops.end() ? stops.back() : stops.front()).y;
    return std::lerp((after - 1)->y, after->y, (fraction - (after - 1)->x) / (after->x - (after - 1)->x));
}

}  // namespace

Air::Air(const Scenery& scenery) : scenery_(scenery) {
    if (has_fog() && scenery.shot.fog->color) fog_color_ = scenery.shot.fog->color->linear();
    for (const Scenery::Thing& thing : scenery.volumes) volumes_.push_back(cloud_of(thing));
}

Air::Cloud Air::cloud_of(const Scenery::Thing& thing) {
    const auto& geometry = thing.geometry->as<CellMesh>();
    const Material& material = thing.instance->material;
    const glm::ivec3 counts(geometry.cells->grid[0], geometry.cells->grid[1], geometry.cells->grid[2]);
    const Vec3 first = geometry.point_at(0);
    const auto step = [&](std::size_t point) { return Vec3(geometry.point_at(point)) - first; };
    const auto edge = [&](int axis, std::size_t stride) {
        return step(stride * (counts[axis] - 1)) / (counts[axis] - 1.0);
    };
    const Mat3 steps(edge(0, 1), edge(1, counts.x), edge(2, static_cast<std::size_t>(counts.x) * counts.y));
    Cloud cloud{glm::inverse(thing.transform * translation(first) * Mat4(steps)),
                counts,
                geometry.fields[0].values.data(),
                &*material.color_map,
                ColorTable(*material.color_map),
                {0, 1}};

    std::vector<Vec2> stops = material.haze->opacities;
    for (Vec2& stop : stops) {
        stop.x = std::clamp(material.color_map->fraction_of(stop.x), -4.0, 5.0);
        cloud.fractions.add(stop.x);
    }
    const double layer =
        material.haze->thickness * std::cbrt(std::abs(glm::determinant(Mat3(thing.transform))));
    for (std::size_t i = 0; i < density_steps; ++i) {
        const double fraction = std::lerp(cloud.fractions.low, cloud.fractions.high,
                                          static_cast<double>(i) / (density_steps - 1));
        cloud.densities.push_back(static_cast<float>(
            -std::log(1 - std::min(opacity_at(stops, fraction), 0.9999)) * material.opacity / layer));
    }
    return cloud;
}

float Air::fog_at(const Vec3f& point) const {
    const Fog& fog = *scenery_.shot.fog;
    const double distance =
        (scenery_.is_orthographic ? -point.z : glm::length(point)) * scenery_.shot.camera.distance();
    return 1 - std::exp2(static_cast<float>(std::min(fog.start - distance, 0.0) / fog.half_distance));
}

glm::vec4 Air::Cloud::at(const Vec3f& place) const {
    const glm::ivec3 cell = glm::clamp(glm::ivec3(place), glm::ivec3(0), counts - 2);
    const Vec3f inside = place - Vec3f(cell);
    const std::size_t row = counts.x;
    const std::size_t slice = row * counts.y;
    const float* corner = values + cell.x + cell.y * row + cell.z * slice;
    const auto along = [&](std::size_t offset) {
        return glm::mix(corner[offset], corner[offset + 1], inside.x);
    };
    const double fraction =
        map->fraction_of(glm::mix(glm::mix(along(0), along(row), inside.y),
                                  glm::mix(along(slice), along(slice + row), inside.y), inside.z));
    if (std::isnan(fraction)) return glm::vec4(0);
    const double share = std::clamp((fraction - fractions.low) / (fractions.high - fractions.low), 0.0, 1.0);
    const double step = share * (density_steps - 1) + 0.5;
    const float density = densities[static_cast<std::size_t>(step)];
    return density > 0 ? glm::vec4(colors.at_fraction(fraction), 1) * density : glm::vec4(0);
}

glm::vec4 Air::march(const Vec3f& origin, const Vec3f& direction, float near, float far) const {
    struct Crossing {
        const Cloud* cloud;
        Vec3f start;
        Vec3f course;
        float enters;
        float leaves;
        float step;
    };
    static thread_local std::vector<Crossing> crossings;
    crossings.clear();
    for (const Cloud& cloud : volumes_) {
        const Vec3f start(cloud.to_grid * glm::vec4(origin, 1));
        const Vec3f course = Vec3f(cloud.to_grid * glm::vec4(direction, 0)) + 1e-20F;
        const Vec3f one = -start / course;
        const Vec3f other = (Vec3f(cloud.counts - 1) - start) / course;
        const Vec3f low = glm::min(one, other);
        const Vec3f high = glm::max(one, other);
        const float enters = std::max({low.x, low.y, low.z, near});
        const float leaves = std::min({high.x, high.y, high.z, far});
        // A coarse grid still needs fine steps, since the opacity may change quickly with the value.
        const float step =
            std::min(0.8F / glm::length(course), 1 / (96 * glm::length(course / Vec3f(cloud.counts - 1))));
        if (enters < leaves && step > 0) crossings.push_back({&cloud, start, course, enters, leaves, step});
    }

    glm::vec4 sum(0);
    const float speed = glm::length(direction);
    for (float at = near; sum.a < 0.997F;) {
        // Advance to the next volume boundary, or by the finest step of the volumes that the ray is in.
        float next = far;
        bool has_more = false;
        for (const Crossing& one : crossings) {
            if (one.leaves <= at) continue;
            has_more = true;
            next =
                std::min(next, one.enters > at ? one.enters
                                               : std::min(at + std::max(one.step, 1e-6F * at), one.leaves));
        }
        if (!has_more) break;
        glm::vec4 here(0);
        for (const Crossing& one : crossings) {
            if (one.enters <= at && at < one.leaves)
                here += one.cloud->at(one.start + one.course * ((at + next) / 2));
        }
        if (here.a > 0) sum += here * ((1 - sum.a) * (1 - std::exp(-here.a * (next - at) * speed)) / here.a);
        at = next;
    }
    return sum;
}

}  // namespace oscar
