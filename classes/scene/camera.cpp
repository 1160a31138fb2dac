#include "classes/scene/camera.hpp"

#include "classes/cast/inheritance.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "classes/scene/take.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/restatement.hpp"
#include "stage/framing.hpp"

namespace oscar {

namespace {

/// Where the running scene's actors are, and where its data and its cues will take them.
Bounds range_of_cast(Director& director) {
    std::vector<Actor*> cast = Scene::running(director)->cast_of<Actor>();
    Bounds bounds = Actor::bounds_of(director, cast, true);
    std::erase_if(cast, [](const Actor* actor) { return actor->destinations.empty(); });
    const std::vector<Bounds> families = Actor::bounds_of_each(director, cast, true);
    const CastSnapshot snapshot(director);
    for (std::size_t i = 0; i < cast.size(); ++i) {
        const Actor* actor = cast[i];
        const Bounds& here = families[i];
        const Actor* parent = actor->parent().get();
        const Mat3 to_world(parent != nullptr ? parent->world_transform() : Mat4(1));
        for (const Vec3& place : actor->destinations)
            bounds.add(here.transformed(translation(to_world * (place - actor->position()))));
    }
    return bounds;
}

}  // namespace

void Camera::on_made() {
    turn_on();
    if (const Scene* scene = Scene::running(director())) scene_up_.set(scene->up().unit);
}

void Camera::turn_on() {
    CastMember::turn_on();
    turned_on_at_ = director().next_event_number();
}

void Camera::trace(Tracer& tracer) const {
    Object::trace(tracer);
    if (subject_) subject_->trace(tracer);
}

void Camera::remember(SentMessage sent) {
    if (Scene::running(director()) == nullptr) CastMember::remember(std::move(sent));
}

void Camera::restate(Restatement& restatement) const {
    // Moves count only while a framing is still to be worked out. After that, the slots say it all.
    if (placement() != left_at_ || (placed_at_ && !subject_)) restatement.calls.clear();
    if (!restatement.calls.empty() && placed_at_) {
        Heap& heap = director().heap;
        restatement.send(*this, "position=", to_value(heap, placed_at_->first));
        restatement.send(*this, "focal_point=", to_value(heap, placed_at_->second));
        std::rotate(restatement.calls.begin(), restatement.calls.end() - 2, restatement.calls.end());
    }
    if (!restatement.calls.empty()) restatement.left_out = {"position", "focal_point"};
    const std::vector<Camera*> all = director().kept<Camera>();
    const auto is_later = [&](const Camera* other) {
        return other->visible() && other->turned_on_at_ > turned_on_at_;
    };
    if (all.size() > 1 && visible() && std::ranges::none_of(all, is_later))
        restatement.send_last(*this, "on!");
}

Direction Camera::view_up() const {
    return {chosen_up().value_or(scene_up_()) * (upside_down_() ? -1.0 : 1.0)};
}

void Camera::set_view_up(const Direction& up) {
    chosen_up.set(up.unit);
    upside_down_.set(false);
}

View Camera::view_in(const Vec3& scene_up) const {
    const Vec3 wanted = chosen_up().value_or(scene_up) * (upside_down_() ? -1.0 : 1.0);
    const Vec3 back = position() - focal_point();
    if (!std::isnormal(glm::length(back))) {
        throw Error(description() + " has no direction: its `position` is its `focal_point`").at(made_at());
    }
    const bool at_pole = glm::length(glm::cross(wanted, glm::normalize(back))) < 1e-7;
    const Vec3 steady_up = glm::cross(back, last_right_);
    const Vec3 up = true_up(at_pole && glm::length(steady_up) > 0 ? steady_up : wanted, back);
    return {serial(),       position(),
            focal_point(),  up,
            view_angle(),   clipping_range(),
            orthographic(), shutter(),
            aperture(),     aperture() > 0 ? focus_depth() : std::nullopt};
}

void Camera::set_focus(const Value& target) {
    const std::optional<double> depth =
        target.is(Type::forward) ? std::nullopt : Convert<double>::from(target);
    if (depth ? !(*depth > 0) : !Convert<Ref<Actor>>::from(target) && !Convert<Vec3>::from(target))
        throw wrong_type("`focus=`", "a distance above 0, a point, an ACTOR or nil", target);
    focus.set(target);
}

std::optional<double> Camera::focus_depth() const {
    if (Ref<Actor>(focus()).is_unmade() && Scene::running(director()) == nullptr) return std::nullopt;
    if (const auto depth = Convert<double>::from(focus())) return depth;
    std::optional<Vec3> point = Convert<Vec3>::from(focus());
    if (const Actor* actor = point ? nullptr : Ref<Actor>(focus()).get())
        point = actor->place_of(std::nullopt);
    if (!point) return std::nullopt;
    // The depth is clamped, since the subject may pass behind the camera.
    const Vec3 ahead = focal_point() - position();
    return std::max(glm::dot(*point - position(), glm::normalize(ahead)), 0.02 * glm::length(ahead));
}

void Camera::forget_moves_if_placed() {
    const bool never_moved = moves_.empty() && !subject_ && !placed_at_;
    if (placement() != left_at_ || (never_moved && position.is_set())) forget_moves();
}

void Camera::forget_moves() {
    placed_at_ = left_at_ = placement();
    subject_.reset();
    moves_before_frame_.clear();
    moves_.clear();
    forget_calls();
}

void Camera::perform(const Move& move) {
    if (Scene::running(director()) != nullptr) {
        prepare();
        return move(*this);
    }
    forget_moves_if_placed();
    if (moves_.empty() && moves_before_frame_.empty()) up_before_moves_ = {chosen_up(), upside_down_()};
    move(*this);
    up_after_moves_ = chosen_up();
    moves_.push_back(move);
    left_at_ = placement();
}

void Camera::fit(const Bounds& subject) {
    const Scene* scene = Scene::running(director());
    last_fitted_ = subject;
    const View fitted = framed(view(), subject, scene != nullptr ? scene->aspect_to_frame() : Size().aspect(),
                               will_orbit ? std::optional(view_up().unit) : std::nullopt);
    position.set(fitted.position);
    focal_point.set(fitted.focal_point);
}

void Camera::frame(const Refs<Actor>& subject) {
    if (Scene::running(director()) != nullptr) {
        prepare();
        return fit(Actor::bounds_of(director(), subject.get(), false));
    }
    forget_moves_if_placed();
    const bool has_direction = placed_at_ || subject_ || !moves_.empty();
    subject_ = subject;
    moves_before_frame_.insert(moves_before_frame_.end(), moves_.begin(), moves_.end());
    moves_.clear();
    try {
        const Bounds bounds = Actor::bounds_of(director(), subject.get(), false);
        if (!has_direction) position.set(focal_point() + flattering_direction(view_up().unit, bounds));
        fit(bounds);
    } catch (const Error& error) {
        if (error.kind != Error::Kind::unknown_name) throw;
    }
    left_at_ = placement();
}

void Camera::prepare() {
    const std::uint64_t run = director().schedule().run_number();
    if (std::exchange(prepared_for_, run) == run) return;
    scene_up_.set(Scene::running(director())->up().unit);
    forget_moves_if_placed();
    if (subject_ || !placed_at_) {
        const Bounds bounds =
            subject_ ? Actor::bounds_of(director(), subject_->get(), true) : range_of_cast(director());
        if ((!moves_.empty() || !moves_before_frame_.empty()) && chosen_up() == up_after_moves_) {
            chosen_up.set(up_before_moves_.first);
            upside_down_.set(up_before_moves_.second);
        }
        const auto [from, to] =
            placed_at_.value_or(Placement(flattering_direction(view_up().unit, bounds), Vec3(0)));
        position.set(from);
        focal_point.set(to);
        for (const Move& move : moves_before_frame_) move(*this);
        fit(bounds);
        for (const Move& move : moves_) move(*this);
    }
    forget_moves();
}

bool Camera::is_settled() const {
    return prepared_for_ == director().schedule().run_number() ||
           (!subject_ && moves_.empty() && position.is_set());
}

void Camera::look_from(ViewSide side) {
    perform([side](Camera& camera) {
        constexpr std::array<std::array<double, 3>, 7> with_y_up{
            {{0, 0, 1}, {0, 0, -1}, {-1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {1, 1, 1}}};
        const auto& [x, y, z] = with_y_up.at(static_cast<std::size_t>(side));
        camera.upside_down_.set(false);
        const Quat upright = rotation_between({0, 1, 0}, camera.view_up().unit);
        camera.last_right_ = upright * Vec3(1, 0, 0);
        camera.position.set(camera.focal_point() +
                            upright * glm::normalize(Vec3(x, y, z)) * camera.view().distance());
        if (!camera.last_fitted_.empty()) camera.fit(Bounds(camera.last_fitted_));
    });
}

void Camera::azimuth(double degrees) {
    perform([degrees](Camera& camera) {
        const Quat turn = rotation_about(camera.view_up().unit, degrees);
        camera.last_right_ = turn * camera.view().axes()[0];
        camera.position.set(camera.focal_point() + turn * (camera.position() - camera.focal_point()));
    });
}

void Camera::elevation(double degrees) {
    perform([degrees](Camera& camera) {
        const Mat3 axes = camera.view().axes();
        const Quat turn = rotation_about(axes[0], -degrees);
        camera.last_right_ = axes[0];
        camera.position.set(camera.focal_point() + turn * (camera.position() - camera.focal_point()));
        if (glm::dot(turn * axes[1], camera.view_up().unit) < -1e-7)
            camera.upside_down_.set(!camera.upside_down_());
    });
}

void Camera::roll(double degrees) {
    perform([degrees](Camera& camera) {
        const View before = camera.view();
        camera.set_view_up({rotation_about(before.axes()[2], degrees) * before.up});
    });
}

void Camera::dolly(double factor) {
    if (factor <= 0) throw Error("`dolly:` takes a factor above 0: 2 halves the distance, 0.5 doubles it");
    perform([factor](Camera& camera) {
        camera.position.set(camera.focal_point() + (camera.position() - camera.focal_point()) / factor);
    });
}

void Camera::pan(const Value& amount) {
    if (const auto degrees = Convert<double>::from(amount)) {
        return perform([angle = *degrees](Camera& camera) {
            const Quat turn = rotation_about(camera.view_up().unit, angle);
            camera.focal_point.set(camera.position() + turn * (camera.focal_point() - camera.position()));
        });
    }
    const auto distances = Convert<Vec2>::from(amount);
    if (!distances) throw wrong_type("`pan:`", "an angle, or two distances (right, up)", amount);
    perform([by = *distances](Camera& camera) {
        const Vec3 shift = camera.view().axes() * Vec3(by, 0);
        camera.position.set(camera.position() + shift);
        camera.focal_point.set(camera.focal_point() + shift);
    });
}

void Camera::swing(const Vec3& axis, double degrees) {
    const Quat turn = rotation_about(axis, degrees);
    last_right_ = turn * view().axes()[0];
    set_view_up({turn * view_up().unit});
    position.set(focal_point() + turn * (position() - focal_point()));
}

namespace {

bool is_camera_in_use(Camera& camera) {
    const Scene* scene = Scene::running(camera.director());
    return !is_loose(camera) || !camera.visible() ||
           (scene != nullptr && scene->scripted_camera() == &camera);
}

/// Whether blur can show. A preview at draft quality is no reason to warn about the script.
std::optional<bool> can_blur(Camera& camera) {
    if (Scene::running(camera.director()) == nullptr) return std::nullopt;
    const std::vector<SceneRenderer*> all = Scene::running(camera.director())->renderers().get();
    return all.empty() || all[0]->quality() != Quality::draft ||
           all[0]->settings().quality != Quality::draft ||
           Scene::running(camera.director())->take().get() != nullptr || !all[0]->scene_file().empty();
}

}  // namespace

void declare_camera(Director& director) {
    ClassBuilder<Camera>(director, "CAST_MEMBER",
                         "A point of view. One that is never placed frames the cast of its first scene.")
        .slot("position", &Camera::position, "Where it stands.")
        .slot("focal_point", &Camera::focal_point, "What it looks at.")
        .slot("view_up", &Camera::chosen_up, &Camera::view_up, &Camera::set_view_up,
              "Up in the picture. Unless set, the scene's `up`.")
        .slot("view_angle", &Camera::view_angle, "From the top of the picture to its bottom.",
              {"degrees", Limits{0, 180, true}})
        .slot("clipping_range", &Camera::clipping_range, "The nearest and farthest depth that it shows.",
              {.limits = not_negative})
        .slot("orthographic", &Camera::orthographic,
              "Whether it has no perspective. It then shows as much as it would at its focal point.")
        .slot("shutter", &Camera::shutter,
              "How long it is open, up to each frame's time. What moves meanwhile is blurred.",
              {"seconds", Limits{0, 30}})
        .slot("aperture", &Camera::aperture,
              "The diameter of its lens, in the scene's units. What is out of focus is blurred.",
              {.limits = not_negative})
        .slot("focus", &Camera::focus, &Camera::focus, &Camera::set_focus,
              "What is sharp: a distance, a point, or an actor to follow. With nil, the focal point.")
        .method("direction?", &Camera::direction, "The unit vector along which it looks.")
        .method("frame: actors", &Camera::frame,
                "Moves so that the actors fill the picture, for all the data that the scene plays.")
        .remembered()
        .method("from: side", &Camera::look_from,
                "Looks from \"front\", \"back\", \"left\", \"right\", \"top\", \"bottom\" or \"corner\", and "
                "frames again what it framed. The front is +z, or -y where z is up.")
        .remembered()
        .method("azimuth: degrees", &Camera::azimuth, "Goes to the right, round the focal point.")
        .remembered()
        .method("elevation: degrees", &Camera::elevation,
                "Goes up, round the focal point, and over a pole without a flip.")
        .remembered()
        .method("roll: degrees", &Camera::roll, "Tilts to the left, about the line of sight.")
        .remembered()
        .method("dolly: factor", &Camera::dolly, "Divides its distance from the focal point.")
        .remembered()
        .method("pan: amount", &Camera::pan,
                "Turns left on the spot by an angle, or slides by two distances (right, up).")
        .remembered();
    IdleRules<Camera>(director)
        .used_if(is_camera_in_use, "no scene looks through it",
                 "a scene takes its `camera=`, or else the one that was last made or turned `on!`")
        .only_with({"focus"}, {"aperture"})
        .only_if({"shutter", "aperture"}, can_blur, "draft quality has no blur");
}

}  // namespace oscar
