#include "renderers/vtk/afterwork.hpp"

#include <oneapi/tbb/parallel_for.h>

#include "renderers/common/air.hpp"
#include "renderers/common/light_bytes.hpp"
#include "renderers/common/look.hpp"
#include "renderers/common/sky.hpp"

namespace oscar {

namespace {

const Scenery::Thing* patterned_floor(const Scenery& scenery) {
    const auto found = std::ranges::find_if(scenery.things, [](const Scenery::Thing& thing) {
        const std::optional<Finish>& finish = thing.instance->material.finish;
        return thing.instance->is_ground && !thing.instance->shows_only_shadows && finish && finish->program;
    });
    return found != scenery.things.end() ? &*found : nullptr;
}

}  // namespace

bool needs_afterwork(const Scenery& scenery) {
    return scenery.shot.fog || !scenery.volumes.empty() || patterned_floor(scenery) != nullptr;
}

void do_afterwork(Image& image, const std::vector<float>& depths, const Scenery& scenery, bool on_white) {
    const Sky sky(scenery);
    const Air air(scenery);
    const Scenery::Thing* floor = patterned_floor(scenery);
    const auto look = floor != nullptr ? std::optional<Look>(std::in_place, *floor->instance,
                                                             *floor->geometry, scenery.files)
                                       : std::nullopt;
    const float shrink = 2 * scenery.centre.y / static_cast<float>(image.size.height);
    const float behind = scenery.behind();
    tbb::parallel_for(0, image.size.height, [&](int y) {
        for (int x = 0; x < image.size.width; ++x) {
            const Vec2f place = (Vec2f(x, y) + 0.5F) * shrink;
            const Vec3f origin =
                scenery.is_orthographic ? Vec3f(Vec2f(scenery.point_at(place)), behind) : Vec3f(0);
            const Vec3f direction = scenery.is_orthographic ? Vec3f(0, 0, -1) : scenery.point_at(place);
            const float distance = depths[static_cast<std::size_t>(y) * image.size.width + x] + behind;
            Vec3f light(light_of(image.pixel(x, y)));
            const auto backdrop = [&] { return on_white ? Vec3f(1) : sky.behind(place, scenery.lean); };
            const Vec3f point = origin + direction * distance;
            if (std::isfinite(distance) && look) {
                const Vec3 normal = glm::normalize(Vec3(floor->transform[1]));
                const double slant = glm::dot(normal, Vec3(direction));
                const double to_floor = glm::dot(normal, Vec3(floor->transform[3]) - Vec3(origin)) / slant;
                if (std::abs(to_floor - distance) < 1e-3 * distance * std::max(distance, 1.0F)) {
                    const Vec3 own =
                        transform_point(floor->to_own, Vec3(origin) + Vec3(direction) * to_floor);
                    const double width = glm::length(floor->to_own[0]) * scenery.pixel_size *
                                         scenery.spread_at(point.z) /
                                         std::sqrt(std::max(std::abs(slant), 0.01));
                    light *= look->spot({.face = {0, 1, 0},
                                         .position = {own.x, 0, own.z},
                                         .width = static_cast<float>(width)})
                                 .color /
                             (look->even().color + 1e-4F);
                    light = glm::mix(light, backdrop(), ground_fading(glm::length(point), scenery));
                }
            }
            if (std::isfinite(distance) && air.has_fog())
                light = glm::mix(light, air.fog_color().value_or(backdrop()), air.fog_at(point));
            const glm::vec4 glow =
                air.march(origin, direction, static_cast<float>(scenery.depths.low) + behind,
                          std::min(distance, static_cast<float>(scenery.depths.high) + behind));
            set_light(image.pixel(x, y), {Vec3f(glow) + light * (1 - glow.a), 1});
        }
    });
}

}  // namespace oscar
