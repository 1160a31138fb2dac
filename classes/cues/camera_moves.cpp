#include "base/curves.hpp"
#include "classes/cast/actor.hpp"
#include "classes/cues/camera_move.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_camera.hpp"
#include "classes/shapes/procedural_shape.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

SceneCamera& camera_to_move(const Cue& cue, const Slot<Ref<SceneCamera>>& camera) {
    SceneCamera* chosen = !camera.is_set() && Scene::running(cue.director()) != nullptr
                              ? &Scene::running(cue.director())->movable_camera()
                              : camera().get();
    if (chosen == nullptr) throw Error(cue.description() + " has no camera").at(cue.made_at());
    return *chosen;
}

SceneCamera& CameraMove::moved_camera() {
    SceneCamera& chosen = camera_to_move(*this, camera);
    if (Scene::running(director()) != nullptr) chosen.prepare();
    return chosen;
}

std::optional<Vec3> CameraMove::target_position() const {
    const auto* object = resolved(target()).as<Object>();
    if (target().is_nil() || (object != nullptr && object->is_deleted())) return std::nullopt;
    if (const auto actor = Convert<Actor*>::from(target())) return (*actor)->world_point(std::nullopt);
    if (const auto position = Convert<Vec3>::from(target())) return position;
    throw wrong_type("`target=`", "an actor or a place", target());
}

namespace {

class Follow final : public CameraMove {
public:
    static constexpr const char* class_name = "FOLLOW";

    Slot<double> smoothing{0.3};
    Slot<bool> travels{true};

private:
    void on_begin() override {
        if (!target.is_set()) throw Error(description() + " has no `target=`");
        spring_ = {};
        last_time_ = elapsed();
        // At the start of a scene the camera snaps to its target.
        if (const auto goal = target_position(); goal && director().schedule().time() == 0) look_at(*goal);
    }

    bool enter_trial(bool /*begins*/) override {
        Trial::keep(spring_, last_time_);
        return true;
    }

    void on_progress() override {
        const std::optional<Vec3> goal = target_position();
        const double delta_time = elapsed() - std::exchange(last_time_, elapsed());
        if (goal) look_at(spring_.step(moved_camera().focal_point(), *goal, delta_time, smoothing()));
    }

    void look_at(const Vec3& position) {
        SceneCamera& moved = moved_camera();
        if (travels()) moved.position.set(moved.position() + position - moved.focal_point());
        moved.focal_point.set(position);
    }

    Spring<Vec3> spring_;
    double last_time_ = 0;
};

class Fly final : public CameraMove {
public:
    static constexpr const char* class_name = "FLY";

    Slot<Value> path;
    Slot<bool> closed;

private:
    double natural_length() const override { return 8; }

    void on_begin() override {
        constexpr std::size_t segments_per_point = 200;
        const Value given = plain_value(path());  // of a CURVE, that is points along it
        is_script_spline_ = given.is(Type::object);
        const auto positions =
            from_value<ShapePoints>(is_script_spline_ ? director().send(given, "points?") : given, "`path=`");
        if (positions.size() < 2)
            throw Error("the `path` of " + description() + " needs two points at least");
        is_loop_ =
            is_script_spline_ && !closed.is_set() ? director().send(given, "closed?").truth() : closed();
        points_.clear();
        for (const ShapePoint& waypoint : positions)
            points_.push_back({waypoint.xyz.x, waypoint.xyz.y, waypoint.xyz.z});
        const std::size_t pieces = std::min<std::size_t>(segments_per_point * positions.size(), 200'000);
        distances_.assign(pieces + 1, 0);
        for (std::size_t i = 1; i <= pieces; ++i)
            distances_[i] = distances_[i - 1] + glm::distance(on_spline(static_cast<double>(i - 1)),
                                                              on_spline(static_cast<double>(i)));
        if (distances_.back() == 0) throw Error("the `path` of " + description() + " goes nowhere");
    }

    Vec3 on_spline(double piece) const {
        const double path_fraction = piece / static_cast<double>(distances_.size() - 1);
        if (!is_script_spline_) return through_points(path_fraction);
        const Coordinates point = spline_at(points_, path_fraction, is_loop_);
        return {point[0], point[1], point[2]};
    }

    /// A Hermite curve with tangents scaled by the chord. Unlike a SPLINE, whose points are evenly spaced in
    /// time, it never doubles back between two close points.
    Vec3 through_points(double path_fraction) const {
        const auto count = std::ssize(points_);
        const auto at = [&](std::ptrdiff_t index) {
            const Coordinates& point =
                points_[is_loop_ ? (index + count) % count : std::clamp<std::ptrdiff_t>(index, 0, count - 1)];
            return Vec3(point[0], point[1], point[2]);
        };
        const auto heading = [&](std::ptrdiff_t index) {
            return unit_or_zero(unit_or_zero(at(index + 1) - at(index)) +
                                unit_or_zero(at(index) - at(index - 1)));
        };
        const double parameter = path_fraction * static_cast<double>(is_loop_ ? count : count - 1);
        const auto first = std::min(static_cast<std::ptrdiff_t>(parameter), count - (is_loop_ ? 1 : 2));
        const double t = parameter - static_cast<double>(first);
        const double chord = glm::distance(at(first), at(first + 1));
        return glm::mix(at(first), at(first + 1), t * t * (3 - 2 * t)) +
               (heading(first) * (1 - t) - heading(first + 1) * t) * (chord * t * (1 - t));
    }

    /// The point at a fraction of the path's arc length.
    Vec3 on_path(double path_fraction) const {
        const double distance =
            (is_loop_ ? path_fraction - std::floor(path_fraction) : std::clamp(path_fraction, 0.0, 1.0)) *
            distances_.back();
        const auto after = std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance);
        const double within = *after > after[-1] ? (distance - after[-1]) / (*after - after[-1]) : 0;
        return on_spline(static_cast<double>(after - distances_.begin() - 1) + within);
    }

    bool enter_trial(bool /*begins*/) override { return true; }

    void on_progress() override {
        constexpr double look_ahead = 0.02;
        SceneCamera& moved = moved_camera();
        const Vec3 position = on_path(fraction());
        const Vec3 heading = on_path(fraction() + look_ahead) - on_path(fraction() - look_ahead);
        if (glm::length(heading) > 0 || target_position())
            moved.focal_point.set(
                target_position().value_or(position + glm::normalize(heading) * (distances_.back() / 5)));
        moved.position.set(position);
    }

    std::vector<Coordinates> points_;
    std::vector<double> distances_;  ///< Arc lengths at even steps of the spline's parameter.
    bool is_loop_ = false;
    bool is_script_spline_ = false;
};

}  // namespace

void declare_camera_moves(Director& director) {
    ClassBuilder<CameraMove>(director, "CUE", "What FOLLOW, FLY and FRAMING share.")
        .slot("camera", &CameraMove::camera,
              "Unless set, the scene's camera, or a new one that frames the cast.")
        .slot("target", &CameraMove::target, "The actor or the place that it looks at.");
    ClassBuilder<Follow>(director, "CAMERA_MOVE",
                         "Keeps a camera on its target, to the end of the scene unless it has a duration.")
        .slot("smoothing", &Follow::smoothing, "How far it lags behind, which evens out jolts.",
              {"seconds", not_negative})
        .slot("travels", &Follow::travels, "Whether the camera goes along. Otherwise it turns on the spot.");
    ClassBuilder<Fly>(
        director, "CAMERA_MOVE",
        "Takes a camera along a curve at an even speed, by default in 8 s. With no target it looks ahead.")
        .slot("path", &Fly::path, "The places that it passes through, or a SPLINE.")
        .slot("closed", &Fly::closed, "Whether it returns to the first.");
}

}  // namespace oscar::classes
