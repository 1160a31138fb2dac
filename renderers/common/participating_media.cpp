#include "renderers/common/participating_media.hpp"

namespace oscar::renderers {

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

ParticipatingMedia::ParticipatingMedia(const Scenery& scenery) : scenery_(scenery) {
    if (has_fog() && scenery.shot.fog->color) fog_color_ = scenery.shot.fog->color->linear();
    for (const Scenery::SceneInstance& object : scenery.volumes) volumes_.push_back(grid_of(object));
}

ParticipatingMedia::DensityGrid ParticipatingMedia::grid_of(const Scenery::SceneInstance& object) {
    const auto& geometry = object.geometry->as<CellMesh>();
    const Material& material = object.instance->material;
    const glm::ivec3 counts(geometry.cells->grid[0], geometry.cells->grid[1], geometry.cells->grid[2]);
    const Vec3 first = geometry.point_at(0);
    const auto step = [&](std::size_t point) { return Vec3(geometry.point_at(point)) - first; };
    const auto edge = [&](int axis, std::size_t stride) {
        return step(stride * (counts[axis] - 1)) / (counts[axis] - 1.0);
    };
    const Mat3 steps(edge(0, 1), edge(1, counts.x), edge(2, static_cast<std::size_t>(counts.x) * counts.y));
    DensityGrid grid{glm::inverse(object.transform * translation(first) * Mat4(steps)),
                     counts,
                     geometry.fields[0].values.data(),
                     &geometry.fields[0].info,
                     &*material.color_map,
                     ColorTable(*material.color_map),
                     {0, 1}};

    std::vector<Vec2> stops = material.transfer_function->opacities;
    for (Vec2& stop : stops) {
        stop.x = std::clamp(material.color_map->fraction_of(stop.x), -4.0, 5.0);
        grid.fractions.add(stop.x);
    }
    const double layer =
        material.transfer_function->thickness * std::cbrt(std::abs(glm::determinant(Mat3(object.transform))));
    for (std::size_t i = 0; i < density_steps; ++i) {
        const double fraction =
            std::lerp(grid.fractions.low, grid.fractions.high, static_cast<double>(i) / (density_steps - 1));
        grid.densities.push_back(static_cast<float>(
            -std::log(1 - std::min(opacity_at(stops, fraction), 0.9999)) * material.opacity / layer));
    }
    return grid;
}

float ParticipatingMedia::fog_at(const Vec3f& point) const {
    const Fog& fog = *scenery_.shot.fog;
    const double distance =
        (scenery_.is_orthographic ? -point.z : glm::length(point)) * scenery_.shot.camera.distance();
    return 1 - std::exp2(static_cast<float>(std::min(fog.start - distance, 0.0) / fog.half_distance));
}

float ParticipatingMedia::DensityGrid::value_at(const Vec3f& position) const {
    if (field->is_discrete()) {
        const glm::ivec3 items = field->on_cells ? counts - 1 : counts;
        const glm::ivec3 item =
            glm::clamp(glm::ivec3(position + (field->on_cells ? 0 : 0.5F)), glm::ivec3(0), items - 1);
        return values[item.x + items.x * (item.y + static_cast<std::size_t>(items.y) * item.z)];
    }
    const glm::ivec3 cell = glm::clamp(glm::ivec3(position), glm::ivec3(0), counts - 2);
    const Vec3f inside = position - Vec3f(cell);
    const std::size_t row = counts.x;
    const std::size_t slice = row * counts.y;
    const float* corner = values + cell.x + cell.y * row + cell.z * slice;
    const auto along = [&](std::size_t offset) {
        return glm::mix(corner[offset], corner[offset + 1], inside.x);
    };
    return glm::mix(glm::mix(along(0), along(row), inside.y),
                    glm::mix(along(slice), along(slice + row), inside.y), inside.z);
}

glm::vec4 ParticipatingMedia::DensityGrid::at(const Vec3f& position) const {
    const double fraction = map->fraction_of(value_at(position));
    if (std::isnan(fraction)) return glm::vec4(0);
    const double table_fraction =
        std::clamp((fraction - fractions.low) / (fractions.high - fractions.low), 0.0, 1.0);
    const double step = table_fraction * (density_steps - 1) + 0.5;
    const float density = densities[static_cast<std::size_t>(step)];
    return density > 0 ? glm::vec4(colors.at_fraction(fraction), 1) * density : glm::vec4(0);
}

glm::vec4 ParticipatingMedia::march(const Vec3f& origin, const Vec3f& direction, float near,
                                    float far) const {
    struct RaySegment {
        const DensityGrid* grid;
        Vec3f start;
        Vec3f grid_direction;
        float t_enter;
        float t_exit;
        float step;
    };
    static thread_local std::vector<RaySegment> segments;
    segments.clear();
    for (const DensityGrid& grid : volumes_) {
        const Vec3f start(grid.to_grid * glm::vec4(origin, 1));
        const Vec3f grid_direction = Vec3f(grid.to_grid * glm::vec4(direction, 0)) + 1e-20F;
        const Vec3f one = -start / grid_direction;
        const Vec3f other = (Vec3f(grid.counts - 1) - start) / grid_direction;
        const Vec3f low = glm::min(one, other);
        const Vec3f high = glm::max(one, other);
        const float t_enter = std::max({low.x, low.y, low.z, near});
        const float t_exit = std::min({high.x, high.y, high.z, far});
        // A coarse grid still needs fine steps, since the opacity may change quickly with the value.
        const float step = std::min(0.8F / glm::length(grid_direction),
                                    1 / (96 * glm::length(grid_direction / Vec3f(grid.counts - 1))));
        if (t_enter < t_exit && step > 0)
            segments.push_back({&grid, start, grid_direction, t_enter, t_exit, step});
    }

    glm::vec4 sum(0);
    const float direction_length = glm::length(direction);
    for (float at = near; sum.a < 0.997F;) {
        // Advance to the next volume boundary, or by the finest step of the volumes that the ray is in.
        float next = far;
        bool has_more = false;
        for (const RaySegment& one : segments) {
            if (one.t_exit <= at) continue;
            has_more = true;
            next =
                std::min(next, one.t_enter > at ? one.t_enter
                                                : std::min(at + std::max(one.step, 1e-6F * at), one.t_exit));
        }
        if (!has_more) break;
        glm::vec4 here(0);
        for (const RaySegment& one : segments) {
            if (one.t_enter <= at && at < one.t_exit)
                here += one.grid->at(one.start + one.grid_direction * ((at + next) / 2));
        }
        if (here.a > 0)
            sum += here * ((1 - sum.a) * (1 - std::exp(-here.a * (next - at) * direction_length)) / here.a);
        at = next;
    }
    return sum;
}

}  // namespace oscar::renderers
