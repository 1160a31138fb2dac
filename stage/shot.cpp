#include "stage/shot.hpp"

#include <cmath>
#include <unordered_map>

namespace oscar::inline stage {
namespace {

Color blend(const Color& from, const Color& to, double fraction) {
    return {from.rgb + (to.rgb - from.rgb) * fraction};
}

template <class T, class... Members>
void blend_members(T& item, const T& to, double fraction, Members... members) {
    ((item.*members += (to.*members - item.*members) * fraction), ...);
}

/// The camera swings round its focal point, so an orbit stays on its circle.
Camera blend(Camera camera, const Camera& to, double fraction) {
    if (camera.identity != to.identity) return camera;
    blend_members(camera, to, fraction, &Camera::view_angle, &Camera::aperture);
    if (camera.focus && to.focus) camera.focus = std::lerp(*camera.focus, *to.focus, fraction);
    if (camera.position == to.position && camera.focal_point == to.focal_point && camera.up == to.up)
        return camera;
    const Mat3 axes =
        glm::mat3_cast(slerp(glm::quat_cast(camera.axes()), glm::quat_cast(to.axes()), fraction));
    const double distance = std::lerp(camera.distance(), to.distance(), fraction);
    camera.focal_point = glm::mix(camera.focal_point, to.focal_point, fraction);
    camera.position = camera.focal_point + axes[2] * distance;
    camera.up = axes[1];
    return camera;
}

void blend_into(Camera& camera, const Camera& to, double fraction) {
    camera = blend(camera, to, fraction);
}

void blend_into(overlay::Label& label, const overlay::Label& to, double fraction) {
    if (label.clock && to.clock)
        label.clock->value = std::lerp(label.clock->value, to.clock->value, fraction);
    if (label.target && to.target) label.target = glm::mix(*label.target, *to.target, fraction);
    label.offset = glm::mix(label.offset, to.offset, fraction);
}

void blend_into(Overlay& item, const Overlay& to, double fraction) {
    if (item.content.index() != to.content.index()) return;
    item.opacity = std::lerp(item.opacity, to.opacity, fraction);
    item.height = std::lerp(item.height, to.height, fraction);
    if (item.position && to.position) item.position = glm::mix(*item.position, *to.position, fraction);
    if (auto* label = std::get_if<overlay::Label>(&item.content))
        blend_into(*label, std::get<overlay::Label>(to.content), fraction);
    if (auto* plot = std::get_if<overlay::Plot>(&item.content)) {
        const std::vector<double>& later = std::get<overlay::Plot>(to.content).times;
        for (std::size_t i = 0; i < std::min(later.size(), plot->times.size()); ++i)
            plot->times[i] = std::lerp(plot->times[i], later[i], fraction);
    }
}

void blend_into(Material& material, const Material& to, double fraction) {
    material.color = blend(material.color, to.color, fraction);
    material.opacity = std::lerp(material.opacity, to.opacity, fraction);
    if (material.ghost == 0 && material.opacity < 1) material.ghost = to.ghost;
    if (material.pixel_width > 0 && to.pixel_width > 0)
        material.pixel_width = std::lerp(material.pixel_width, to.pixel_width, fraction);
    if (!material.finish || !to.finish) return;
    blend_members(*material.finish, *to.finish, fraction, &Finish::metal, &Finish::roughness, &Finish::gloss,
                  &Finish::glass, &Finish::ior, &Finish::emission, &Finish::bump);
    std::optional<SurfaceProgram>& program = material.finish->program;
    if (!program || !to.finish->program) return;
    Formula& formula = program->formula;
    const Formula& target = to.finish->program->formula;
    if (formula.steps != target.steps) return;
    for (std::size_t i = 0; i < formula.numbers.size(); ++i)
        formula.numbers[i] += (target.numbers[i] - formula.numbers[i]) * fraction;
}

void blend_into(Instance& instance, const Instance& to, double fraction) {
    const double along = fraction * static_cast<double>(to.motion_path.size() + 1);
    const std::size_t segment = std::min(static_cast<std::size_t>(along), to.motion_path.size());
    instance.transform =
        blend_transforms(segment > 0 ? to.motion_path[segment - 1] : instance.transform,
                         segment < to.motion_path.size() ? to.motion_path[segment] : to.transform,
                         along - static_cast<double>(segment));
    blend_into(instance.material, to.material, fraction);
    instance.geometry.blend_towards(to.geometry, fraction);
}

void blend_into(Light& light, const Light& to, double fraction) {
    if (light.to_light != to.to_light) {
        light.to_light =
            slerp(Quat(1, 0, 0, 0), rotation_between(light.to_light, to.to_light), fraction) * light.to_light;
    }
    light.color = blend(light.color, to.color, fraction);
    blend_members(light, to, fraction, &Light::intensity, &Light::position, &Light::reference_distance,
                  &Light::size, &Light::cone);
}

template <class T>
void blend_matching(std::vector<T>& items, const std::vector<T>& targets, double fraction) {
    std::unordered_map<Identity, const T*> by_identity;
    for (const T& target : targets) by_identity[target.identity] = &target;
    for (T& item : items) {
        if (const auto found = by_identity.find(item.identity); found != by_identity.end()) {
            blend_into(item, *found->second, fraction);
        }
    }
}

void blend_into(RenderLayer& layer, const RenderLayer& to, double fraction) {
    if (layer.camera && to.camera) blend_into(*layer.camera, *to.camera, fraction);
    blend_matching(layer.lights, to.lights, fraction);
}

}  // namespace

Mat3 Camera::axes() const {
    const Vec3 back = glm::normalize(position - focal_point);
    return {glm::cross(up, back), up, back};
}

std::optional<Vec2> Camera::project(const Vec3& point) const {
    const Vec3 in_camera_space = (point - position) * axes();
    if (!is_orthographic && !(in_camera_space.z < 0)) return std::nullopt;
    return Vec2(in_camera_space) / half_height() * (is_orthographic ? 1 : distance() / -in_camera_space.z);
}

Shot blend_shots(const Shot& from, const Shot& to, double fraction) {
    Shot shot = from;
    shot.time = std::lerp(from.time, to.time, fraction);
    shot.camera = blend(from.camera, to.camera, fraction);
    for (std::size_t i = 0; i < shot.background.size() && shot.background.size() == to.background.size();
         ++i) {
        shot.background[i] = blend(shot.background[i], to.background[i], fraction);
    }
    if (shot.ambient && to.ambient) shot.ambient = std::lerp(*shot.ambient, *to.ambient, fraction);
    if (shot.fog && to.fog) blend_members(*shot.fog, *to.fog, fraction, &Fog::start, &Fog::half_distance);
    if (shot.environment && to.environment)
        blend_members(*shot.environment, *to.environment, fraction, &Environment::intensity,
                      &Environment::rotation);
    if (shot.background_video && to.background_video &&
        shot.background_video->file == to.background_video->file)
        blend_members(*shot.background_video, *to.background_video, fraction, &VideoMoment::time);
    if (shot.background_distance && to.background_distance)
        shot.background_distance = std::lerp(*shot.background_distance, *to.background_distance, fraction);
    for (std::size_t i = 0; i < std::min(shot.layers.size(), to.layers.size()); ++i)
        blend_into(shot.layers[i], to.layers[i], fraction);
    blend_matching(shot.other_cameras, to.other_cameras, fraction);
    blend_matching(shot.overlays, to.overlays, fraction);
    blend_matching(shot.lights, to.lights, fraction);
    blend_matching(shot.instances, to.instances, fraction);
    return shot;
}

}  // namespace oscar::inline stage
