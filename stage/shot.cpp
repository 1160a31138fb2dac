#include "stage/shot.hpp"

#include <cmath>
#include <unordered_map>

namespace oscar {
namespace {

Color blend(const Color& from, const Color& to, double fraction) {
    return {from.rgb + (to.rgb - from.rgb) * fraction};
}

template <class T, class... Members>
void blend_members(T& item, const T& to, double fraction, Members... members) {
    ((item.*members += (to.*members - item.*members) * fraction), ...);
}

/// The camera swings round its focal point, so an orbit stays on its circle.
View blend(View view, const View& to, double fraction) {
    if (view.identity != to.identity) return view;
    blend_members(view, to, fraction, &View::view_angle, &View::aperture);
    if (view.focus && to.focus) view.focus = std::lerp(*view.focus, *to.focus, fraction);
    if (view.position == to.position && view.focal_point == to.focal_point && view.up == to.up) return view;
    const Mat3 axes = glm::mat3_cast(slerp(glm::quat_cast(view.axes()), glm::quat_cast(to.axes()), fraction));
    const double distance = std::lerp(view.distance(), to.distance(), fraction);
    view.focal_point = glm::mix(view.focal_point, to.focal_point, fraction);
    view.position = view.focal_point + axes[2] * distance;
    view.up = axes[1];
    return view;
}

void blend_into(View& view, const View& to, double fraction) {
    view = blend(view, to, fraction);
}

void blend_into(overlay::Label& label, const overlay::Label& to, double fraction) {
    if (label.clock && to.clock)
        label.clock->value = std::lerp(label.clock->value, to.clock->value, fraction);
    if (label.target && to.target) label.target = glm::mix(*label.target, *to.target, fraction);
    label.offset = glm::mix(label.offset, to.offset, fraction);
}

void blend_into(Overlay& mark, const Overlay& to, double fraction) {
    if (mark.content.index() != to.content.index()) return;
    mark.opacity = std::lerp(mark.opacity, to.opacity, fraction);
    mark.height = std::lerp(mark.height, to.height, fraction);
    if (mark.position && to.position) mark.position = glm::mix(*mark.position, *to.position, fraction);
    if (auto* label = std::get_if<overlay::Label>(&mark.content))
        blend_into(*label, std::get<overlay::Label>(to.content), fraction);
    if (auto* plot = std::get_if<overlay::Plot>(&mark.content)) {
        const std::vector<double>& later = std::get<overlay::Plot>(to.content).times;
        for (std::size_t i = 0; i < std::min(later.size(), plot->times.size()); ++i)
            plot->times[i] = std::lerp(plot->times[i], later[i], fraction);
    }
}

void blend_into(Material& material, const Material& to, double fraction) {
    material.color = blend(material.color, to.color, fraction);
    material.opacity = std::lerp(material.opacity, to.opacity, fraction);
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
    const double along = fraction * static_cast<double>(to.way.size() + 1);
    const std::size_t leg = std::min(static_cast<std::size_t>(along), to.way.size());
    instance.transform =
        blend_transforms(leg > 0 ? to.way[leg - 1] : instance.transform,
                         leg < to.way.size() ? to.way[leg] : to.transform, along - static_cast<double>(leg));
    blend_into(instance.material, to.material, fraction);
    instance.geometry.blend_towards(to.geometry, fraction);
}

void blend_into(Shine& light, const Shine& to, double fraction) {
    if (light.towards != to.towards) {
        light.towards =
            slerp(Quat(1, 0, 0, 0), rotation_between(light.towards, to.towards), fraction) * light.towards;
    }
    light.color = blend(light.color, to.color, fraction);
    blend_members(light, to, fraction, &Shine::intensity, &Shine::position, &Shine::reach, &Shine::size,
                  &Shine::cone);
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

}  // namespace

Mat3 View::axes() const {
    const Vec3 back = glm::normalize(position - focal_point);
    return {glm::cross(up, back), up, back};
}

std::optional<Vec2> View::project(const Vec3& point) const {
    const Vec3 seen = (point - position) * axes();
    if (!is_orthographic && !(seen.z < 0)) return std::nullopt;
    return Vec2(seen) / half_height() * (is_orthographic ? 1 : distance() / -seen.z);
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
                      &Environment::turn);
    blend_matching(shot.other_cameras, to.other_cameras, fraction);
    blend_matching(shot.overlays, to.overlays, fraction);
    blend_matching(shot.lights, to.lights, fraction);
    blend_matching(shot.instances, to.instances, fraction);
    return shot;
}

}  // namespace oscar
