#include "classes/scene/scene_camera.hpp"

#include "classes/cast/inheritance.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "classes/scene/take.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/save_instructions.hpp"
#include "stage/framing.hpp"

namespace oscar::classes {

namespace {

/// Where the running scene's actors are, and where its data and its cues will take them.
Bounds cast_bounds(Director& director) {
    std::vector<Actor*> cast = Scene::running(director)->cast_of<Actor>();
    Bounds bounds = Actor::bounds_of(director, cast, true);
    std::erase_if(cast, [](const Actor* actor) { return actor->destinations.empty(); });
    const std::vector<Bounds> subtree_bounds = Actor::bounds_of_each(director, cast, true);
    const CastSnapshot snapshot(director);
    for (std::size_t i = 0; i < cast.size(); ++i) {
        const Actor* actor = cast[i];
        const Bounds& here = subtree_bounds[i];
        const Actor* parent = actor->parent().get();
        const Mat3 to_world(parent != nullptr ? parent->world_transform() : Mat4(1));
        for (const Vec3& destination : actor->destinations)
            bounds.add(here.transformed(translation(to_world * (destination - actor->position()))));
    }
    return bounds;
}

}  // namespace

void SceneCamera::on_made() {
    turn_on();
    if (const Scene* scene = Scene::running(director())) scene_up_.set(scene->up().unit);
}

void SceneCamera::turn_on() {
    CastMember::turn_on();
    turned_on_at_ = director().next_event_number();
}

void SceneCamera::trace(Tracer& tracer) const {
    Object::trace(tracer);
    if (subject_) subject_->trace(tracer);
}

void SceneCamera::record_call(SentMessage sent) {
    if (Scene::running(director()) == nullptr) CastMember::record_call(std::move(sent));
}

void SceneCamera::on_save(SaveInstructions& instructions) const {
    // Moves count only while they are still to be worked out for a scene. After that, the slots say it all.
    if (placement() != placement_after_moves_) instructions.calls.clear();
    if (!instructions.calls.empty() && explicit_placement_) {
        Heap& heap = director().heap;
        instructions.send(*this, "position=", to_value(heap, explicit_placement_->first));
        instructions.send(*this, "focal_point=", to_value(heap, explicit_placement_->second));
        std::rotate(instructions.calls.begin(), instructions.calls.end() - 2, instructions.calls.end());
    }
    if (!instructions.calls.empty()) instructions.omitted_slots = {"position", "focal_point"};
    if (!instructions.calls.empty() && !moves_.empty() && chosen_up() == up_after_moves_) {
        // A `roll:` has changed it, and will do so again.
        instructions.omitted_slots.emplace_back("view_up");
        if (const std::optional<Vec3>& up = before_moves_.chosen_up) {
            instructions.send(*this, "view_up=", to_value(director().heap, *up));
            std::rotate(instructions.calls.begin(), instructions.calls.end() - 1, instructions.calls.end());
        }
    }
    const std::vector<SceneCamera*> all = director().kept<SceneCamera>();
    const auto is_later = [&](const SceneCamera* other) {
        return other->visible() && other->turned_on_at_ > turned_on_at_;
    };
    if (all.size() > 1 && visible() && std::ranges::none_of(all, is_later))
        instructions.send_last(*this, "on!");
}

Direction SceneCamera::view_up() const {
    return {chosen_up().value_or(scene_up_()) * (upside_down_() ? -1.0 : 1.0)};
}

void SceneCamera::set_view_up(const Direction& up) {
    chosen_up.set(up.unit);
    upside_down_.set(false);
}

Camera SceneCamera::view_in(const Vec3& scene_up) const {
    const Vec3 wanted = chosen_up().value_or(scene_up) * (upside_down_() ? -1.0 : 1.0);
    const Vec3 back = position() - focal_point();
    if (!std::isnormal(glm::length(back))) {
        throw Error(description() + " has no direction: its `position` is its `focal_point`").at(made_at());
    }
    const bool at_pole = glm::length(glm::cross(wanted, glm::normalize(back))) < 1e-7;
    const Vec3 steady_up = glm::cross(back, last_right_);
    const Vec3 up = orthogonal_up(at_pole && glm::length(steady_up) > 0 ? steady_up : wanted, back);
    return {serial(),       position(),
            focal_point(),  up,
            view_angle(),   clipping_range(),
            orthographic(), shutter(),
            aperture(),     aperture() > 0 ? focus_depth() : std::nullopt,
            caps()};
}

void SceneCamera::set_focus(const Value& target) {
    const std::optional<double> depth =
        target.is(Type::forward) ? std::nullopt : Convert<double>::from(target);
    if (depth ? !(*depth > 0) : !Convert<Ref<Actor>>::from(target) && !Convert<Vec3>::from(target))
        throw wrong_type("`focus=`", "a distance above 0, a point, an ACTOR or nil", target);
    focus.set(target);
}

std::optional<double> SceneCamera::focus_depth() const {
    if (Ref<Actor>(focus()).is_unresolved() && Scene::running(director()) == nullptr) return std::nullopt;
    if (const auto depth = Convert<double>::from(focus())) return depth;
    std::optional<Vec3> point = Convert<Vec3>::from(focus());
    if (const Actor* actor = point ? nullptr : Ref<Actor>(focus()).get())
        point = actor->world_point(std::nullopt);
    if (!point) return std::nullopt;
    // The depth is clamped, since the subject may pass behind the camera.
    const Vec3 ahead = focal_point() - position();
    return std::max(glm::dot(*point - position(), glm::normalize(ahead)), 0.02 * glm::length(ahead));
}

void SceneCamera::clear_moves_if_placed() {
    const bool never_moved = moves_.empty() && !subject_ && !explicit_placement_;
    const bool is_moved = position() != placement_after_moves_.first;
    const bool is_aimed = focal_point() != placement_after_moves_.second;
    if (is_moved != is_aimed && explicit_placement_ && !subject_ && !moves_.empty()) {
        // The script has set just one of the two, so the moves still decide the other.
        Slot<Vec3> SceneCamera::* const slot = is_moved ? &SceneCamera::position : &SceneCamera::focal_point;
        const Vec3 point = (this->*slot)();
        moves_.emplace_back([slot, point](SceneCamera& camera) { (camera.*slot).set(point); });
        record_call({{},
                     Message::from_selector(director().symbols, is_moved ? "position=" : "focal_point="),
                     to_value(director().heap, point)});
        placement_after_moves_ = placement();
    } else if (is_moved || is_aimed || (never_moved && position.is_set())) {
        clear_moves();
    }
}

void SceneCamera::restore_attitude() {
    last_right_ = before_moves_.last_right;
    if (chosen_up() != up_after_moves_) return;
    chosen_up.set(before_moves_.chosen_up);
    upside_down_.set(before_moves_.is_upside_down);
}

void SceneCamera::clear_moves() {
    explicit_placement_ = placement_after_moves_ = placement();
    subject_.reset();
    moves_before_frame_.clear();
    moves_.clear();
    clear_recorded_calls();
}

void SceneCamera::apply_move(const Move& move) {
    if (Scene::running(director()) != nullptr) {
        prepare();
        return move(*this);
    }
    clear_moves_if_placed();
    if (moves_.empty() && moves_before_frame_.empty())
        before_moves_ = {chosen_up(), upside_down_(), last_right_};
    move(*this);
    up_after_moves_ = chosen_up();
    moves_.push_back(move);
    placement_after_moves_ = placement();
}

void SceneCamera::fit(const Bounds& subject) {
    const Scene* scene = Scene::running(director());
    last_fitted_ = subject;
    const Camera fitted =
        framed(view(), subject, scene != nullptr ? scene->aspect_to_frame() : Size().aspect(),
               will_orbit ? std::optional(view_up().unit) : std::nullopt);
    position.set(fitted.position);
    focal_point.set(fitted.focal_point);
}

void SceneCamera::frame(const Refs<Actor>& subject) {
    if (Scene::running(director()) != nullptr) {
        prepare();
        return fit(Actor::bounds_of(director(), subject.get(), false));
    }
    clear_moves_if_placed();
    const bool has_direction = explicit_placement_ || subject_ || !moves_.empty();
    subject_ = subject;
    moves_before_frame_.insert(moves_before_frame_.end(), moves_.begin(), moves_.end());
    moves_.clear();
    try {
        const Bounds bounds = Actor::bounds_of(director(), subject.get(), false);
        if (!has_direction) position.set(focal_point() + default_view_direction(view_up().unit, bounds));
        fit(bounds);
    } catch (const Error& error) {
        if (error.kind != Error::Kind::unknown_name) throw;
    }
    placement_after_moves_ = placement();
}

void SceneCamera::prepare() {
    const std::uint64_t run = director().schedule().run_number();
    if (std::exchange(prepared_in_run_, run) == run) return;
    const Vec3 assumed_up = scene_up_();
    scene_up_.set(Scene::running(director())->up().unit);
    clear_moves_if_placed();
    const bool frames = subject_ || !explicit_placement_;
    if (frames || (!moves_.empty() && scene_up_() != assumed_up)) {
        Bounds bounds;
        if (frames)
            bounds = subject_ ? Actor::bounds_of(director(), subject_->get(), true) : cast_bounds(director());
        if (!moves_.empty() || !moves_before_frame_.empty()) restore_attitude();
        const auto [from, to] =
            explicit_placement_.value_or(Placement(default_view_direction(view_up().unit, bounds), Vec3(0)));
        position.set(from);
        focal_point.set(to);
        for (const Move& move : moves_before_frame_) move(*this);
        if (frames) fit(bounds);
        for (const Move& move : moves_) move(*this);
    }
    clear_moves();
}

bool SceneCamera::is_settled() const {
    return prepared_in_run_ == director().schedule().run_number() ||
           (!subject_ && moves_.empty() && position.is_set());
}

void SceneCamera::look_from(ViewSide side) {
    apply_move([side](SceneCamera& camera) {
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

void SceneCamera::azimuth(double degrees) {
    apply_move([degrees](SceneCamera& camera) {
        const Quat turn = rotation_about(camera.view_up().unit, degrees);
        camera.last_right_ = turn * camera.view().axes()[0];
        camera.position.set(camera.focal_point() + turn * (camera.position() - camera.focal_point()));
    });
}

void SceneCamera::elevation(double degrees) {
    apply_move([degrees](SceneCamera& camera) {
        const Mat3 axes = camera.view().axes();
        const Quat turn = rotation_about(axes[0], -degrees);
        camera.last_right_ = axes[0];
        camera.position.set(camera.focal_point() + turn * (camera.position() - camera.focal_point()));
        if (glm::dot(turn * axes[1], camera.view_up().unit) < -1e-7)
            camera.upside_down_.set(!camera.upside_down_());
    });
}

void SceneCamera::roll(double degrees) {
    apply_move([degrees](SceneCamera& camera) {
        const Camera before = camera.view();
        camera.set_view_up({rotation_about(before.axes()[2], degrees) * before.up});
    });
}

void SceneCamera::dolly(double factor) {
    if (factor <= 0) throw Error("`dolly:` takes a factor above 0: 2 halves the distance, 0.5 doubles it");
    apply_move([factor](SceneCamera& camera) {
        camera.position.set(camera.focal_point() + (camera.position() - camera.focal_point()) / factor);
    });
}

void SceneCamera::pan(const Value& amount) {
    if (const auto degrees = Convert<double>::from(amount)) {
        return apply_move([angle = *degrees](SceneCamera& camera) {
            const Quat turn = rotation_about(camera.view_up().unit, angle);
            camera.focal_point.set(camera.position() + turn * (camera.focal_point() - camera.position()));
        });
    }
    const auto vector = Convert<Vec3>::from(amount);
    const auto distances = Convert<Vec2>::from(amount);
    if (!vector && !distances)
        throw wrong_type("`pan:`", "an angle, two distances (right, up), or a vector (x, y, z)", amount);
    apply_move([vector, distances](SceneCamera& camera) {
        const Vec3 shift = vector ? *vector : camera.view().axes() * Vec3(*distances, 0);
        camera.position.set(camera.position() + shift);
        camera.focal_point.set(camera.focal_point() + shift);
    });
}

void SceneCamera::rotate_about(const Vec3& axis, double degrees) {
    const Quat turn = rotation_about(axis, degrees);
    last_right_ = turn * view().axes()[0];
    set_view_up({turn * view_up().unit});
    position.set(focal_point() + turn * (position() - focal_point()));
}

namespace {

bool is_camera_in_use(SceneCamera& camera) {
    const Scene* scene = Scene::running(camera.director());
    return !is_unreferenced(camera) || !camera.visible() ||
           (scene != nullptr && scene->scripted_camera() == &camera);
}

/// Whether blur can show. A preview at draft quality is no reason to warn about the script.
std::optional<bool> can_blur(SceneCamera& camera) {
    if (Scene::running(camera.director()) == nullptr) return std::nullopt;
    const std::vector<SceneRenderer*> all = Scene::running(camera.director())->renderers().get();
    return all.empty() || all[0]->quality() != Quality::draft ||
           all[0]->settings().quality != Quality::draft ||
           Scene::running(camera.director())->take().get() != nullptr || !all[0]->scene_file().empty();
}

}  // namespace

void declare_camera(Director& director) {
    ClassBuilder<SceneCamera>(director, "CAST_MEMBER",
                              "A point of view. One that is never placed frames the cast of its first scene.")
        .slot("position", &SceneCamera::position, "Where it stands.")
        .slot("focal_point", &SceneCamera::focal_point, "What it looks at.")
        .slot("view_up", &SceneCamera::chosen_up, &SceneCamera::view_up, &SceneCamera::set_view_up,
              "Up in the picture. Unless set, the scene's `up`.")
        .slot("view_angle", &SceneCamera::view_angle, "From the top of the picture to its bottom.",
              {"degrees", Limits{0, 180, true}})
        .slot("clipping_range", &SceneCamera::clipping_range, "The nearest and farthest depth that it shows.",
              {.limits = not_negative})
        .slot("caps", &SceneCamera::caps,
              "Whether closed surfaces that the near end of that range cuts are filled.")
        .slot("orthographic", &SceneCamera::orthographic,
              "Whether it has no perspective. It then shows as much as it would at its focal point.")
        .slot("shutter", &SceneCamera::shutter,
              "How long it is open, up to each frame's time. What moves meanwhile is blurred.",
              {"seconds", Limits{0, 30}})
        .slot("aperture", &SceneCamera::aperture,
              "The diameter of its lens, in the scene's units. What is out of focus is blurred.",
              {.limits = not_negative})
        .slot("focus", &SceneCamera::focus, &SceneCamera::focus, &SceneCamera::set_focus,
              "What is sharp: a distance, a point, or an actor to follow. With nil, the focal point.")
        .method("direction?", &SceneCamera::direction, "The unit vector along which it looks.")
        .method("frame: actors", &SceneCamera::frame,
                "Moves so that the actors fill the picture, for all the data that the scene plays.")
        .recorded()
        .method("from: side", &SceneCamera::look_from,
                "Looks from \"front\", \"back\", \"left\", \"right\", \"top\", \"bottom\" or \"corner\", and "
                "frames again what it framed. The front is +z, or -y where z is up.")
        .recorded()
        .method("azimuth: degrees", &SceneCamera::azimuth, "Goes to the right, round the focal point.")
        .recorded()
        .method("elevation: degrees", &SceneCamera::elevation,
                "Goes up, round the focal point, and over a pole without a flip.")
        .recorded()
        .method("roll: degrees", &SceneCamera::roll, "Tilts to the left, about the line of sight.")
        .recorded()
        .method("dolly: factor", &SceneCamera::dolly, "Divides its distance from the focal point.")
        .recorded()
        .method(
            "pan: amount", &SceneCamera::pan,
            "Turns left on the spot by an angle. Or slides, with its focal point, by two distances (right, "
            "up) or by a vector in the world (x, y, z).")
        .recorded();
    IdleRules<SceneCamera>(director)
        .only_with({"caps"}, {"clipping_range"})
        .used_if(is_camera_in_use, "no scene looks through it",
                 "a scene takes its `camera=`, or else the one that was last made or turned `on!`")
        .only_with({"focus"}, {"aperture"})
        .only_if({"shutter", "aperture"}, can_blur, "draft quality has no blur");
}

}  // namespace oscar::classes
