#include <fmt/core.h>

#include "base/text.hpp"
#include "classes/cues/camera_move.hpp"
#include "classes/scene/scene.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

namespace {

class Framing final : public CameraMove {
public:
    static constexpr const char* class_name = "FRAMING";

    void set_weight(Actor* actor, double weight) {
        not_negative.check(weight, "the weight of `weight:`");
        std::vector<double> all = all_weights();
        all[index_of(actor)] = weight;
        weights.set(std::move(all));
    }

    std::vector<double> shown_weights() const {
        return weights().empty() && target.is_set() ? all_weights() : weights();
    }
    void set_weights(const std::vector<double>& given) { weights.set(given); }

    Slot<std::vector<double>> weights;
    Slot<double> smoothing{0.5};
    Slot<double> margin{0.15};

private:
    struct Subject {
        Vec3 centre;
        double radius;
        double weight;
    };

    /// The target's actors. Deleted ones are null, so that indices still match the weights.
    std::vector<Actor*> actors() const {
        if (!target.is_set()) throw Error(description() + " has no `target=`");
        const Value given = resolved(target());
        const auto* list = given.as<List>();
        const std::vector<Value>* members = given.is(Type::object) ? given.as<Object>()->members() : nullptr;
        std::vector<Actor*> found;
        for (const Value& item : list != nullptr ? std::vector(list->items.begin(), list->items.end())
                                                 : (members != nullptr ? *members : std::vector{given})) {
            const auto* object = resolved(item).as<Object>();
            found.push_back(
                object != nullptr && object->is_deleted() ? nullptr : from_value<Actor*>(item, "`target=`"));
        }
        return found;
    }

    std::size_t index_of(const Actor* actor) const {
        const std::vector<Actor*> all = actors();
        const auto found = std::ranges::find(all, actor);
        if (found == all.end())
            throw Error(actor->description() + " is not in the `target` of " + description());
        return found - all.begin();
    }

    std::vector<double> all_weights() const {
        const std::size_t count = actors().size();
        if (weights().empty())
            return std::vector<double>(count, 1);  // NOLINT(modernize-return-braced-init-list)
        if (weights().size() == count) return weights();
        throw Error(fmt::format("{} has {} for {}", description(), counted(weights().size(), "weight"),
                                counted(count, "actor")));
    }

    std::vector<Subject> subjects() const {
        const std::vector<Actor*> all = actors();
        const std::vector<double> actor_weights = all_weights();
        std::vector<Subject> found;
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (all[i] == nullptr || actor_weights[i] == 0 || !all[i]->is_shown()) continue;
            Bounds bounds = Actor::bounds_of(director(), {all[i]}, false);
            if (bounds.empty()) bounds.add(all[i]->world_position());
            found.push_back({bounds.centre(), bounds.radius(), actor_weights[i]});
        }
        return found;
    }

    /// The distance from `focus` that fits all subjects in the picture. One with less than half the largest
    /// weight is only partly fitted.
    double distance_for(const std::vector<Subject>& all, const Vec3& focus, const Camera& view) const {
        const double max_weight = std::ranges::max(all, {}, &Subject::weight).weight;
        const double aspect = Scene::running(director()) != nullptr
                                  ? Scene::running(director())->aspect_to_frame()
                                  : Size().aspect();
        const Vec2 slopes = Vec2(aspect, 1) * std::tan(glm::radians(view.view_angle / 2)) / (1 + margin());
        double distance = 0;
        for (const Subject& one : all) {
            const double fraction_shown = std::min(2 * one.weight / max_weight, 1.0);
            const Vec3 in_camera_space = (one.centre - focus) * view.axes() * fraction_shown;
            for (int axis = 0; axis < 2; ++axis) {
                const double padding =
                    one.radius * fraction_shown * (view.is_orthographic ? 1 : std::hypot(1, slopes[axis]));
                distance = std::max(distance, (std::abs(in_camera_space[axis]) + padding) / slopes[axis] +
                                                  (view.is_orthographic ? 0 : in_camera_space.z));
            }
        }
        return distance > 0 ? distance : view.distance();
    }

    void on_begin() override {
        focus_ = {};
        zoom_ = {};
        last_time_ = elapsed();
    }

    bool enter_trial(bool /*begins*/) override {
        Trial::keep(focus_, zoom_, last_time_);
        return true;
    }

    void on_progress() override {
        const double delta_time = elapsed() - std::exchange(last_time_, elapsed());
        const std::vector<Subject> all = subjects();
        if (all.empty()) return;
        Vec3 goal(0);
        double total = 0;
        for (const Subject& one : all) {
            goal += one.centre * one.weight;
            total += one.weight;
        }
        goal /= total;

        SceneCamera& moved = moved_camera();
        const Camera view = moved.view();
        // At the start of a scene the camera snaps to its goal.
        const double lag = director().schedule().time() == 0 ? 0 : smoothing();
        const Vec3 focus = focus_.step(view.focal_point, goal, delta_time, lag);
        const double distance = std::exp(
            zoom_.step(std::log(view.distance()), std::log(distance_for(all, goal, view)), delta_time, lag));
        moved.position.set(focus + view.axes()[2] * distance);
        moved.focal_point.set(focus);
    }

    Spring<Vec3> focus_;
    Spring<double> zoom_;
    double last_time_ = 0;
};

}  // namespace

void declare_framing(Director& director) {
    ClassBuilder<Framing>(director, "CAMERA_MOVE",
                          "Keeps a camera on the weighted middle of the actors in its `target`, far enough "
                          "to show those with at least half the largest weight.")
        .slot("weights", &Framing::weights, &Framing::shown_weights, &Framing::set_weights,
              "One for each actor. Unless set, all are 1.", {.limits = not_negative})
        .slot("smoothing", &Framing::smoothing, "How far it lags behind, which evens out a shift of weights.",
              {"seconds", not_negative})
        .slot("margin", &Framing::margin, "The room around them, as a share of what they take.",
              {.limits = not_negative})
        .method("weight: (actor, weight)", &Framing::set_weight, "Sets one of the weights.");
}

}  // namespace oscar::classes
