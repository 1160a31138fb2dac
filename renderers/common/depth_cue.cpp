#include "renderers/common/depth_cue.hpp"

namespace oscar::renderers {

float depth_cue_of(const Scenery& scenery, const Scenery::SceneInstance& object, const Bounds& bounds) {
    const Shot& shot = scenery.shot;
    const Material& material = object.instance->material;
    // A faded category is still told from the others, but a faded value would be read as another.
    const std::vector<Field>& fields = object.geometry->common().fields;
    const bool shows_values = material.color_map && !fields.empty() && !fields[0].info.is_discrete();
    if (!shot.studio_lights || shot.fog || shot.background.empty() || shot.has_backdrop() ||
        object.instance->is_ground || shows_values || material.finish || bounds.empty())
        return 0;
    const Vec3 focal_point(0, 0, -1);
    const Vec3 nearest =
        glm::clamp(transform_point(glm::inverse(object.transform), focal_point), bounds.low, bounds.high);
    const double outside = glm::distance(transform_point(object.transform, nearest), focal_point);
    // Its middle extent, since a rod that runs out of the picture is no close-up.
    std::array<double, 3> sides{};
    for (int axis = 0; axis < 3; ++axis)
        sides[axis] = glm::length(object.transform[axis]) * (bounds.high - bounds.low)[axis];
    std::ranges::sort(sides);
    return static_cast<float>(shot.settings.depth_cue *
                              glm::smoothstep(1.1, 1.8, sides[1] / (2 * scenery.half_height)) *
                              (1 - glm::smoothstep(0.0, 0.3, outside / scenery.half_height)));
}

}  // namespace oscar::renderers
