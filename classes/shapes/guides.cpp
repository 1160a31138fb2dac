#include "geometry/shapes/guides.hpp"

#include <algorithm>

#include "base/round_numbers.hpp"
#include "classes/cast/actor.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/common/tick_observer.hpp"
#include "classes/materials/ghosts.hpp"
#include "classes/scene/scene.hpp"
#include "director/clock.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::classes {
namespace {

/// The bounds of the running scene's cast, wherever its data will take it.
Bounds cast_scene_bounds(Director& director) {
    const Scene* scene = Scene::running(director);
    return scene != nullptr ? Actor::bounds_of(director, scene->cast_of<Actor>(), true) : Bounds();
}

class Arrow final : public Actor {
public:
    static constexpr const char* class_name = "ARROW";

    Arrow() : Actor(Color::from_hex(0xE8590C)) {}

    Vec3 arrow_vector() const { return (to() ? to().value() - position() : vector()) * factor(); }
    double drawn_radius() const { return radius().value_or(glm::length(arrow_vector()) / 30); }

    void add_instances(const DrawContext& /*staging*/, std::vector<Instance>& instances) const override {
        instances.push_back({.identity = serial(),
                             .transform = transform_to_draw(),
                             .geometry = {.source = geometry::ArrowSource{arrow_vector(), drawn_radius()}},
                             .material = plain_material()});
    }
    Bounds shape_bounds(bool /*whole_scene*/) const override {
        return Bounds{glm::min(arrow_vector(), 0.0), glm::max(arrow_vector(), 0.0)}.grown(drawn_radius());
    }

    Slot<Vec3> vector{Vec3(0, 1, 0)};
    Slot<std::optional<Vec3>> to;
    Slot<double> factor{1};
    Slot<std::optional<double>> radius;
};

/// The frame in which a guide records: its parent's position and rotation, or the world's if it follows that
/// very parent.
Mat4 recording_frame(const Actor& guide, const std::vector<Actor*>& followed) {
    const Actor* parent = guide.parent().get();
    if (parent == nullptr || std::ranges::count(followed, parent) > 0) return glm::identity<Mat4>();
    const Mat4 whole = parent->world_transform();
    const Vec3 x = unit_or_zero(Vec3(whole[0]));
    const Vec3 z = unit_or_zero(glm::cross(x, Vec3(whole[1])));
    return translation(Vec3(whole[3])) * Mat4(z != Vec3(0) ? Mat3(x, glm::cross(z, x), z) : Mat3(1));
}

Mat4 recording_transform(const Actor& guide, const std::vector<Actor*>& followed) {
    return recording_frame(guide, followed) * guide.local_transform(guide.position(), guide.quaternion());
}

class Trail final : public Actor, public TickObserver {
public:
    static constexpr const char* class_name = "TRAIL";

    bool outlives_maker() const override { return true; }

    void add_instances(const DrawContext& /*staging*/, std::vector<Instance>& instances) const override {
        if (samples_.empty()) return;
        std::vector<glm::dvec4> samples = samples_;
        if (Trial::is_running() && is_following()) samples.push_back(sample_at(director().schedule().time()));
        const double now = samples.back().w;
        Actor* followed = of().get();
        Material appearance{followed != nullptr ? followed->color() : color()};
        material_override().apply_to(appearance);
        if (is_line()) appearance.pixel_width = width();
        geometry::TrailSource path{.times = {length() ? now - length().value() : samples_[0].w, now},
                                   .radius = radius().value_or(default_radius_),
                                   .tapers = length().has_value(),
                                   .samples = std::move(samples),
                                   .is_line = is_line()};
        instances.push_back({.identity = serial(),
                             .transform = recording_transform(*this, {followed}),
                             .geometry = {.source = std::move(path)},
                             .material = std::move(appearance)});
    }

    bool is_line() const { return !radius() && !plain_material().finish; }

    Slot<Ref<Actor>> of;
    Slot<std::optional<Vec3>> point;
    Slot<std::optional<double>> length;
    Slot<double> width{3};
    Slot<std::optional<double>> radius;

private:
    bool is_following() const { return of().get() != nullptr || (!of.is_set() && point()); }

    glm::dvec4 sample_at(double time) const {
        Actor* followed = of().get();
        const Vec3 place = followed != nullptr ? followed->world_point(point()) : point().value_or(Vec3(0));
        return {transform_point(glm::inverse(recording_frame(*this, {followed})), place), time};
    }

    void on_new_scene() override { samples_.clear(); }

    void observe_tick(double time) override {
        if (!of.is_set() && !point.is_set())
            throw Error(description() + " has neither `of=` nor `point~`").at(made_at());
        const Actor* followed = of().get();
        if (!is_following()) return;
        if (samples_.empty()) {
            const double own = followed != nullptr && !point() ? followed->own_bounds(false).radius() : 0;
            const double all = own > 0 || radius() ? 0 : cast_scene_bounds(director()).radius();
            default_radius_ = own > 0 ? 0.12 * own : (all > 0 ? 0.005 * all : 0.02);
        }
        if (samples_.empty() && followed != nullptr && !color.is_set())
            idle_watch(director())
                .saw_use(*followed, followed->type().find(director().symbols.intern("color"))->slot);
        samples_.push_back(sample_at(time));
        // Two more are kept than are shown, for the moments between ticks.
        while (length() && samples_.size() > 3 && samples_[2].w < time - length().value())
            samples_.erase(samples_.begin());
        decimate();
    }

    /// Every shot holds all samples, so over a limit the one best predicted by its neighbours is dropped.
    void decimate() {
        constexpr std::size_t max_samples = 1500;
        if (samples_.size() <= max_samples) return;
        const auto loss = [&](std::size_t i) {
            const glm::dvec4& before = samples_[i - 1];
            const glm::dvec4& after = samples_[i + 1];
            return glm::distance(
                Vec3(samples_[i]),
                Vec3(glm::mix(before, after, (samples_[i].w - before.w) / (after.w - before.w))));
        };
        std::size_t min_index = 1;
        for (std::size_t i = 2; i + 2 < samples_.size(); ++i)
            min_index = loss(i) < loss(min_index) ? i : min_index;
        samples_.erase(samples_.begin() + static_cast<std::ptrdiff_t>(min_index));
    }

    std::vector<glm::dvec4> samples_;  ///< With the time as w.
    double default_radius_ = 0;
};

class Strobe final : public Actor, public TickObserver {
public:
    static constexpr const char* class_name = "STROBE";

    bool outlives_maker() const override { return true; }

    Strobe() : Actor(Color{Vec3(0.6)}, 0.35) {}

    void add_instances(const DrawContext& /*staging*/, std::vector<Instance>& instances) const override {
        const Mat4 placement = recording_transform(*this, of().get());
        const MaterialOverride appearance = material_override();
        for (const std::vector<Instance>& copies : snapshots_) {
            for (Instance copy : copies) {
                const Identity ghost =
                    ghost_of_copy(copy.material, appearance.ghost != 0 ? copies.front().identity : 0);
                copy.transform = placement * copy.transform;
                if (appearance.color || appearance.material != nullptr)
                    copy.material = {.color = copy.material.color,
                                     .opacity = copy.material.opacity,
                                     .pixel_width = copy.material.pixel_width};
                appearance.apply_to(copy.material);
                copy.material.ghost = ghost;
                instances.push_back(std::move(copy));
            }
        }
    }

    Slot<Refs<Actor>> of;
    Slot<double> interval{0.25};
    Slot<int> count{50};

private:
    void on_new_scene() override {
        snapshots_.clear();
        pending_.clear();
        next_time_ = 0;
    }

    void observe_tick(double time) override {
        constexpr Identity identity_stride = Identity{1} << 44U;
        if (!of.is_set()) throw Error(description() + " has no `of=`").at(made_at());
        // A copy appears a tick late, or it would coincide with its original.
        if (!pending_.empty()) snapshots_.push_back(std::exchange(pending_, {}));
        while (std::ssize(snapshots_) > count()) snapshots_.erase(snapshots_.begin());
        if (!has_reached(time, next_time_) || Scene::running(director()) == nullptr) return;
        next_time_ = (std::floor((time + time_tolerance) / interval()) + 1) * interval();
        std::vector<Actor*> copied = director().kept<Actor>();
        Scene::keep_only(copied, of().get(), director().next_serial());
        const CastSnapshot snapshot(director());
        for (const Actor* actor : copied) {
            if (actor->is_shown() && dynamic_cast<const TickObserver*>(actor) == nullptr)
                actor->add_instances(Scene::running(director())->draw_context(), pending_);
        }
        const Mat4 world_to_recording = glm::inverse(recording_frame(*this, of().get()));
        for (Instance& copy : pending_) {
            copy.identity = serial() + ++copies_ * identity_stride;
            copy.transform = world_to_recording * copy.transform;
        }
    }

    std::vector<std::vector<Instance>> snapshots_;
    std::vector<Instance> pending_;
    double next_time_ = 0;
    Identity copies_ = 0;
};

class Grid final : public Actor, public TickObserver {
public:
    static constexpr const char* class_name = "GRID";

    Grid() : Actor(Color::from_hex(0x9AA3B2)) {}

    void add_instances(const DrawContext& draw_context, std::vector<Instance>& instances) const override {
        constexpr double max_lines = 500;
        const Mat4 upright = glm::mat4_cast(rotation_between({0, 1, 0}, draw_context.up));
        const Bounds cast =
            cast_.empty() ? Bounds{Vec3(-3), Vec3(3)} : cast_.transformed(glm::transpose(upright));
        const double side = size().value_or(std::max(3 * cast.radius(), 1e-9));
        const double step = spacing().value_or(floor_to_nice_number(side / 10));
        const double lines = std::max(std::round(side / 2 / step), 1.0);
        if (lines > max_lines)
            throw Error(description() + " would have more than 1,000 lines each way")
                .at(made_at())
                .hint("make its `spacing=` wider");
        const Vec3 middle =
            position.is_set() ? Vec3(0) : glm::round(cast.centre() * Vec3(1, 0, 1) / step) * step;
        Material appearance = plain_material();
        if (is_line()) appearance.pixel_width = width();
        instances.push_back(
            {.identity = serial(),
             .transform = transform_to_draw() * upright * translation(middle),
             .geometry = {.source = geometry::GridSource{step, radius().value_or(side / 1100), lines}},
             .material = std::move(appearance)});
    }

    bool is_line() const { return !radius() && !plain_material().finish; }

    Slot<std::optional<double>> size;
    Slot<std::optional<double>> spacing;
    Slot<double> width{1.2};
    Slot<std::optional<double>> radius;

private:
    void on_new_scene() override { cast_ = cast_scene_bounds(director()); }
    void observe_tick(double /*time*/) override {}

    Bounds cast_;
};

}  // namespace

void declare_guides(Director& director) {
    const SlotOptions length{.limits = Limits{0, max_geometry_size, true}};
    const SlotOptions pixels{"pixels", Limits{0.1, 100}};
    ClassBuilder<Arrow>(director, "ACTOR", "An arrow that starts at its `position`.")
        .slot("vector", &Arrow::vector, "From its tail to its tip; bind it to a velocity or a force.")
        .slot("to", &Arrow::to, "In place of that: where its tip is.")
        .slot("factor", &Arrow::factor, "Its length for each unit of the vector. Also `arrow_scale`.")
        .alias("arrow_scale", "factor")
        .slot("radius", &Arrow::radius, "Of its shaft. With nil, a thirtieth of its length.", length);
    ClassBuilder<Trail>(
        director, "ACTOR",
        "The path that something has taken in this scene, in that thing's colour unless it has its own.")
        .slot("of", &Trail::of, "The actor that it follows.")
        .slot("point", &Trail::point,
              "A point of that actor's modeler; with nil, its middle. With no actor, a place in the world, "
              "to be bound.")
        .slot("length", &Trail::length, "How far back it goes, thinning out. With nil, all the way.",
              {"seconds", positive})
        .slot("width", &Trail::width, "In a picture 720 high.", pixels)
        .slot("radius", &Trail::radius, "Makes it a tube of this radius instead.", length);
    ClassBuilder<Strobe>(director, "ACTOR", "Faint copies of actors, left behind at even times.")
        .slot("of", &Strobe::of, "The actors, with their children.")
        .slot("interval", &Strobe::interval, "From one copy to the next.", {"seconds", positive})
        .slot("count", &Strobe::count, "How many stay at most.", {.limits = Limits{1, 1000}});
    ClassBuilder<Grid>(
        director, "ACTOR",
        "Lines on the ground: under the cast, unless it is given a `position`. Framing ignores it.")
        .slot("size", &Grid::size, "Its side. With nil, to suit the cast.", length)
        .slot("spacing", &Grid::spacing, "With nil, a round number.", length)
        .slot("width", &Grid::width, "Of its lines, in a picture 720 high.", pixels)
        .slot("radius", &Grid::radius, "Makes them tubes of this radius instead.", length);
    constexpr const char* is_solid = "its `radius=` or its `material=` makes tubes of it";
    IdleRules<Trail>(director).only_if({"width"}, [](Trail& trail) { return trail.is_line(); }, is_solid);
    IdleRules<Grid>(director).only_if({"width"}, [](Grid& grid) { return grid.is_line(); }, is_solid);
    for (const char* guide : {Arrow::class_name, Trail::class_name, Strobe::class_name, Grid::class_name})
        IdleRules<Actor>(director, guide)
            .never({"draft_modeler"}, "it draws a shape of its own")
            .only_if(
                {"modeler"}, [](Actor& one) { return one.body().get() != nullptr; },
                "it draws a shape of its own");
    IdleRules<Arrow>(director).only_if(
        {"vector"}, [](Arrow& arrow) { return !arrow.to(); }, "its `to=` takes the place of that");
}

}  // namespace oscar::classes
