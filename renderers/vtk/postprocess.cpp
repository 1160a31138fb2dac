#include "renderers/vtk/postprocess.hpp"

#include <oneapi/tbb/parallel_for.h>

#include "renderers/common/bound_material.hpp"
#include "renderers/common/fog.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "renderers/common/volume_rays.hpp"

namespace oscar::renderers {

namespace {

const Scenery::SceneInstance* patterned_floor(const Scenery& scenery) {
    const auto found = std::ranges::find_if(scenery.instances, [](const Scenery::SceneInstance& object) {
        const std::optional<Finish>& finish = object.instance->material.finish;
        return object.instance->is_ground && !object.instance->shows_only_shadows && finish &&
               finish->program;
    });
    return found != scenery.instances.end() ? &*found : nullptr;
}

}  // namespace

bool needs_postprocess(const Scenery& scenery) {
    return scenery.shot.fog || !scenery.volumes.empty() || patterned_floor(scenery) != nullptr;
}

void postprocess(Image& image, const std::vector<float>& depths, const Scenery& scenery, bool on_white) {
    const Sky sky(scenery);
    const SceneFog fog(scenery);
    const std::unique_ptr<VolumeRays> volumes = VolumeRays::of(scenery);
    const Scenery::SceneInstance* floor = patterned_floor(scenery);
    const auto material = floor != nullptr ? std::optional<BoundMaterial>(std::in_place, *floor->instance,
                                                                          *floor->geometry, scenery.files)
                                           : std::nullopt;
    const float shrink = 2 * scenery.centre.y / static_cast<float>(image.size.height);
    const float behind = scenery.origin_offset();
    tbb::parallel_for(0, image.size.height, [&](int y) {
        std::vector<VolumeRays::Ray> rays;
        std::vector<Vec3f> lights;
        for (int x = 0; x < image.size.width; ++x) {
            const Vec2f pixel = (Vec2f(x, y) + 0.5F) * shrink;
            const Vec3f origin =
                scenery.is_orthographic ? Vec3f(Vec2f(scenery.unproject(pixel)), behind) : Vec3f(0);
            const Vec3f direction = scenery.is_orthographic ? Vec3f(0, 0, -1) : scenery.unproject(pixel);
            const float distance = depths[static_cast<std::size_t>(y) * image.size.width + x] + behind;
            Vec3f light(decode_pixel(image.pixel(x, y)));
            const auto backdrop = [&] {
                return on_white ? Vec3f(1) : sky.background_at(pixel, scenery.lens_shear);
            };
            const Vec3f point = origin + direction * distance;
            if (std::isfinite(distance) && material) {
                const Vec3 normal = glm::normalize(Vec3(floor->transform[1]));
                const double slant = glm::dot(normal, Vec3(direction));
                const double to_floor = glm::dot(normal, Vec3(floor->transform[3]) - Vec3(origin)) / slant;
                if (std::abs(to_floor - distance) < 1e-3 * distance * std::max(distance, 1.0F)) {
                    const Vec3 own =
                        transform_point(floor->to_local, Vec3(origin) + Vec3(direction) * to_floor);
                    const double width = glm::length(floor->to_local[0]) * scenery.pixel_size *
                                         scenery.perspective_scale(point.z) /
                                         std::sqrt(std::max(std::abs(slant), 0.01));
                    light *= material
                                 ->shade({.geometric_normal = {0, 1, 0},
                                          .position = {own.x, 0, own.z},
                                          .footprint = static_cast<float>(width)})
                                 .color /
                             (material->base().color + 1e-4F);
                    light = glm::mix(light, backdrop(), scenery.ground_fade(glm::length(point)));
                }
            }
            if (std::isfinite(distance) && fog.is_on())
                light = glm::mix(light, fog.color().value_or(backdrop()), fog.at(point));
            rays.push_back({origin, direction, static_cast<float>(scenery.depths.low) + behind,
                            std::min(distance, static_cast<float>(scenery.depths.high) + behind)});
            lights.push_back(light);
        }
        const std::vector<glm::vec4> glows = volumes->march(rays);
        for (int x = 0; x < image.size.width; ++x)
            encode_pixel(image.pixel(x, y), {Vec3f(glows[x]) + lights[x] * (1 - glows[x].a), 1});
    });
}

}  // namespace oscar::renderers
