#include "stage/shot.hpp"

#include <cmath>
#include <unordered_map>

namespace oscar {
namespace {

Color blend(const Color& from, const Color& to, double fraction) {
    return {from.rgb + (to.rgb - from.rgb) * fraction};
}

/// The camera swings round its focal point, so an orbit stays on its circle.
View blend(View view, const View& to, double fraction) {
    if (view.identity != to.identity) return view;
    view.view_angle = std::lerp(view.view_angle, to.view_angle, fraction);
    if (view.position == to.position && view.focal_point == to.focal_point && view.up == to.up) return view;
    const Mat3 axes = glm::mat3_cast(slerp(glm::quat_cast(view.axes()), glm::quat_cast(to.axes()), fraction));
    const double distance = std::lerp(view.distance(), to.distance(), fraction);
    view.focal_point = glm::mix(view.focal_point, to.focal_point, fraction);
    view.position = view.focal_point + axes[2] * distance;
    view.up = axes[1];
    return view;
}

void blend_into(Operation& operation, const Operation& to, double fraction) {
    if (operation.name != to.name || operation.words != to.words ||
        operation.numbers.size() != to.numbers.size())
        return;
    for (std::size_t i = 0; i < to.numbers.size(); ++i) {
        operation.numbers[i] = std::lerp(operation.numbers[i], to.numbers[i], fraction);
    }
}

void blend_into(Instance& instance, const Instance& to, double fraction) {
    instance.transform = blend_transforms(instance.transform, to.transform, fraction);
    instance.material.color = blend(instance.material.color, to.material.color, fraction);
    instance.material.opacity = std::lerp(instance.material.opacity, to.material.opacity, fraction);
    Recipe& recipe = instance.geometry;
    if (recipe.data != to.geometry.data) return;
    recipe.time = std::lerp(recipe.time, to.geometry.time, fraction);
    blend_into(recipe.source, to.geometry.source, fraction);
    for (std::size_t i = 0; i < std::min(recipe.operations.size(), to.geometry.operations.size()); ++i) {
        blend_into(recipe.operations[i], to.geometry.operations[i], fraction);
    }
}

void blend_into(DistantLight& light, const DistantLight& to, double fraction) {
    if (light.towards != to.towards) {
        light.towards =
            slerp(Quat(1, 0, 0, 0), rotation_between(light.towards, to.towards), fraction) * light.towards;
    }
    light.color = blend(light.color, to.color, fraction);
    light.intensity = std::lerp(light.intensity, to.intensity, fraction);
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

Shot blend_shots(const Shot& from, const Shot& to, double fraction) {
    Shot shot = from;
    shot.time = std::lerp(from.time, to.time, fraction);
    shot.camera = blend(from.camera, to.camera, fraction);
    for (std::size_t i = 0; i < shot.background.size() && shot.background.size() == to.background.size();
         ++i) {
        shot.background[i] = blend(shot.background[i], to.background[i], fraction);
    }
    blend_matching(shot.lights, to.lights, fraction);
    blend_matching(shot.instances, to.instances, fraction);
    return shot;
}

}  // namespace oscar
