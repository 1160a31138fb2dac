#include "app/studio/handles.hpp"

#include <algorithm>
#include <set>

#include "app/common/camera_controls.hpp"
#include "app/studio/editing/script_rewriter.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/cast/actor.hpp"
#include "classes/controls/picking.hpp"
#include "classes/scene/light_source.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"

namespace oscar::app {

namespace {

constexpr double distant_light_radius = 0.8;

std::optional<Light> light_of(const Object& object) {
    Shot shot;
    if (const auto* light = dynamic_cast<const classes::LightSource*>(&object)) light->add_to(shot);
    return shot.lights.empty() ? std::nullopt : std::optional(shot.lights[0]);
}

Value read(Object& object, const char* slot) {
    return slot_named(object, slot)->read(object);
}

}  // namespace

std::optional<Vec3> handle_of(const Object& object, const Camera& view) {
    if (const auto* actor = dynamic_cast<const classes::Actor*>(
            object.backing_object() != nullptr ? object.backing_object() : &object)) {
        const Bounds bounds =
            classes::Actor::bounds_of(object.director(), {const_cast<classes::Actor*>(actor)}, false);
        return bounds.empty() ? actor->world_position() : bounds.centre();
    }
    const std::optional<Light> light = light_of(object);
    if (!light) return std::nullopt;
    if (light->kind != LightKind::distant) return light->position;
    return view.focal_point + view.axes() * Vec3(Vec2(light->to_light * view.axes()), 0) *
                                  (distant_light_radius * view.half_height());
}

Drag::Drag(Object& object, const Camera& view, const Vec2& motion, int axis) : object_(object), view_(view) {
    const std::optional<Vec3> handle = handle_of(object, view);
    if (!handle || classes::Scene::running() == nullptr)
        throw Error(object.description() + " has no place to be moved from");
    const Mat3 axes = view.axes();
    const double depth = glm::dot(view.position - *handle, axes[2]) / view.distance();
    shift = axes * Vec3(motion.x, -motion.y, 0) *
            (2 * view.half_height() * (view.is_orthographic || depth < 0.05 ? 1 : depth));
    if (const std::optional<Light> light = light_of(object); light && light->kind == LightKind::distant) {
        const double radius = distant_light_radius * view.half_height();
        const Vec3 before = light->to_light * axes;
        const Vec2 across = Vec2(before) + Vec2(shift * axes) / radius;
        towards_ =
            axes *
            glm::normalize(Vec3(
                across, std::copysign(std::sqrt(std::max(1 - glm::dot(across, across), 0.0)), before.z)));
        shift = axes * Vec3(Vec2(*towards_ * axes - before), 0) * radius;
    } else if (axis >= 0 && axis < 3) {
        // Move along the axis so that the handle stays beside the pointer, unless the axis points at the
        // camera.
        const Vec3 sight = view.is_orthographic
                               ? -axes[2]
                               : (*handle - view.position) / glm::dot(view.position - *handle, axes[2]);
        const Vec3 unit = Mat3(1)[axis];
        const Vec3 seen = unit + sight * glm::dot(unit, axes[2]);
        shift = unit * (glm::dot(shift, seen) / std::max(glm::dot(seen, seen), 0.02));
    }
}

std::string Drag::position() const {
    const auto before = from_value<Vec3>(read(object_, "position"), "a position");
    const classes::Actor* parent = Ref<classes::Actor>(read(object_, "parent")).get();
    const Mat3 to_local = glm::inverse(Mat3(parent != nullptr ? parent->world_transform() : Mat4(1)));
    if (towards_) {
        const auto target = from_value<Vec3>(read(object_, "focal_point"), "a focal point");
        const double distance = glm::distance(before, target);
        return point_literal(target + glm::normalize(to_local * *towards_) * distance, distance);
    }
    const Vec3 moved = to_local * shift;
    const double size = glm::length(to_local * Vec3(view_.half_height()));
    std::vector<std::string> parts(3);
    for (int i = 0; i < 3; ++i)
        parts[i] = std::abs(moved[i]) > 1e-9 * size ? length_literal(before[i] + moved[i], size)
                                                    : format_number(before[i]);
    return "(" + joined(parts) + ")";
}

void Drag::apply_to(Shot& shot) const {
    for (Light& light : shot.lights) {
        if (light.identity != object_.serial()) continue;
        if (towards_) {
            light.to_light = *towards_;
        } else {
            light.position += shift;
        }
    }
    const Object* moved = object_.backing_object() != nullptr ? object_.backing_object() : &object_;
    std::set<Identity> identities;
    for (const classes::Actor* actor : classes::Scene::running()->cast_of<classes::Actor>()) {
        if (std::ranges::count(actor->ancestry(), moved) == 0) continue;
        for (const Instance& instance : classes::instances_of(*actor)) identities.insert(instance.identity);
    }
    for (Instance& instance : shot.instances) {
        if (identities.contains(instance.identity))
            instance.transform = translation(shift) * instance.transform;
    }
}

}  // namespace oscar::app
