#include "classes/scene/visibility_check.hpp"

#include <fmt/core.h>

#include "base/notices.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/data/liaison.hpp"
#include "classes/scene/backdrop.hpp"
#include "classes/scene/scene.hpp"

namespace oscar::classes {
namespace {

constexpr const char* too_small = "too far away to be seen";

/// Why nothing in `bounds` can show in the shot; null if it may.
const char* why_unseen(const Shot& shot, const Bounds& bounds) {
    const Camera& view = shot.camera;
    const Mat3 axes = view.axes();
    const double half_height = std::tan(glm::radians(view.view_angle / 2));
    const double half_width = half_height * shot.settings.size.aspect();
    Range depths;
    glm::dvec4 max_inside(-infinity);  // distance inside the left, right, bottom and top edge
    for (const Vec3& corner : bounds.corners()) {
        const Vec3 in_camera_space = (corner - view.position) * axes;
        depths.add(view.is_orthographic ? view.distance() : -in_camera_space.z);
        max_inside = glm::max(
            max_inside,
            glm::dvec4(in_camera_space.x, -in_camera_space.x, in_camera_space.y, -in_camera_space.y) +
                (view.is_orthographic ? view.distance() : -in_camera_space.z) *
                    glm::dvec4(half_width, half_width, half_height, half_height));
    }
    if (depths.high <= 0) return "behind it";
    if (glm::any(glm::lessThan(max_inside, glm::dvec4(0)))) return "outside its picture";
    if (view.clipping && (depths.high < view.clipping->low || depths.low > view.clipping->high))
        return "outside its `clipping_range`";
    // A fraction of the picture and not a pixel, so that a small preview warns as the film would.
    constexpr double min_fraction = 1.0 / 1000;
    if (bounds.radius() >= min_fraction * depths.low * half_height) return nullptr;
    // A dot shows at any distance.
    const auto has_pixel_width = [](const Instance& one) { return one.material.pixel_width > 0; };
    return std::ranges::any_of(shot.instances, has_pixel_width) ? nullptr : too_small;
}

/// Whether the actor's first step is in view, which spares most films a scan of all their data.
bool is_seen_early(const Shot& shot, const Actor& actor) {
    const Modeler* modeler = actor.is_shown() ? actor.modeler().get() : nullptr;
    const Bounds early = modeler != nullptr ? modeler->first_step_bounds() : Bounds();
    return !early.empty() && why_unseen(shot, early.transformed(actor.world_transform())) == nullptr;
}

std::string rounded(const Vec3& point) {
    return fmt::format("({:.3g}, {:.3g}, {:.3g})", point.x + 0.0, point.y + 0.0, point.z + 0.0);
}

}  // namespace

void VisibilityCheck::check_shot(const Shot& shot, const SceneCamera* scene_camera,
                                 const std::vector<Actor*>& actors) {
    has_shown_anything_ = has_shown_anything_ || !shot.instances.empty() || !shot.overlays.empty();
    if (!has_shown_anything_ && !actors.empty() && actors[0]->modeler().get() == nullptr)
        actor_without_shape_ = actors[0]->description();
    if (scene_camera == nullptr) return;
    if (const auto known = warnings_.find(scene_camera->serial()); known != warnings_.end() && !known->second)
        return;
    const CastSnapshot snapshot(scene_camera->director());
    if (std::ranges::any_of(actors, [&](const Actor* actor) { return is_seen_early(shot, *actor); }))
        return warnings_[scene_camera->serial()].reset();

    // Many tiny things may add up to something, so they are judged together too.
    Bounds tiny;
    const Actor* first = nullptr;
    for (const Actor* actor : actors) {
        const Bounds bounds = actor->is_shown() ? actor->own_bounds(true) : Bounds();
        if (bounds.empty()) continue;
        const char* reason = why_unseen(shot, bounds);
        if (reason == too_small) tiny.add(bounds);
        if (reason == nullptr || (!tiny.empty() && why_unseen(shot, tiny) == nullptr)) {
            warnings_[scene_camera->serial()].reset();
            return;
        }
        if (first == nullptr) first = actor;
    }
    if (first == nullptr || warnings_.contains(scene_camera->serial())) return;
    const Bounds bounds = first->own_bounds(true);
    const bool has_floor = std::any_of(shot.instances.begin(), shot.instances.end(),
                                       [](const Instance& one) { return one.is_ground; });
    warnings_[scene_camera->serial()] =
        Diagnostic(fmt::format("{} sees nothing{}: {} is {}", scene_camera->description(),
                               has_floor ? " but the floor" : "", first->description(),
                               why_unseen(shot, bounds)))
            .at(scene_camera->made_at())
            .hint(fmt::format("the camera is at {} and looks at {}; the actor is around {} and {:.3g} across",
                              rounded(shot.camera.position), rounded(shot.camera.focal_point),
                              rounded(bounds.centre()), 2 * bounds.radius()))
            .hint(fmt::format("`frame: {}` aims a camera", first->name().empty() ? "actor" : first->name()));
}

void VisibilityCheck::warn(const Scene& scene) const {
    Director& director = scene.director();
    for (const auto& [serial, reason] : warnings_) {
        if (reason) director.notices.warn(*reason);
    }
    if (has_shown_anything_ || scene.background.is_set() || has_video_backdrop(scene)) return;
    std::string hint = "a scene shows actors, as in `ACTOR new: ball modeler= [SPHERE new!];`";
    for (const std::string& name : director.globals.names(Global::Kind::object)) {
        const Object& object = *director.globals[name].value().as<Object>();
        if (dynamic_cast<const Modeler*>(&object) != nullptr)
            hint = fmt::format(
                "{} is drawn only by an actor that is on and in the cast: `ACTOR new! modeler= {};`",
                object.description(), name);
    }
    director.warn(
        Diagnostic(scene.description() + " shows nothing")
            .hint(actor_without_shape_.empty() ? hint : actor_without_shape_ + " has no `modeler=`"),
        scene.made_at());
}

}  // namespace oscar::classes
