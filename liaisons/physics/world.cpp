#include "classes/scene/scene.hpp"
#include "director/clock.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "liaisons/physics/physics_sync.hpp"
#include "liaisons/physics/physics_use.hpp"
#include "liaisons/physics/standstill.hpp"

namespace oscar::liaisons {
namespace {

class World final : public classes::ScenePhysics {
public:
    void on_made() override {
        // A copy takes only the settings.
        scene_ = nullptr;
        sync_.reset();
        touches_.clear();
        events_.clear();
        standstill_.reset();
    }

    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        tracer.mark(scene_);

        if (sync_) sync_->trace(tracer);
        for (const std::vector<ActorTouch>* touches : {&touches_, &events_}) {
            for (const ActorTouch& touch : *touches) {
                for (const classes::Actor* actor : touch.actors) tracer.mark(actor);
            }
        }
    }

    void begin(classes::Scene& scene) override {
        director().release(*this);
        on_made();
        scene_ = &scene;
        up_.set(scene.up().unit);
        show_time(0);
        if (!director().service<PhysicsUse>().has_bodies) return;
        for (Body* body : bodies()) body->gravity.set(shown_gravity());
        standstill_ = Standstill::of(scene, settings(), 0);
        show_standstill();
    }

    void advance(double seconds, const classes::Stops& stops) override {
        const double from = time_();
        if (time_scale() > 0) counter_.advance(time_, 1 / (seconds * time_scale()));
        const double to = time_();
        if (!sync_ && director().service<PhysicsUse>().has_bodies)
            sync_ = std::make_shared<PhysicsSync>(*scene_, time_, [this](double time) { show_time(time); });
        if (sync_) sync_->push(settings(), {from, to, scene_->time(), seconds});
        for (const double fraction : stops.fractions) {
            const double time = std::lerp(from, to, fraction);
            show_time(time);
            if (sync_ && to > from) show_touches(sync_->stop_at(time));
            stops.look(fraction);
        }
        show_time(to);
        if (!sync_) return;

        events_ = sync_->pull();
        const bool was_changed = sync_->take_changes();
        if (to > from)
            standstill_.reset();
        else if (was_changed)
            standstill_ = Standstill::of(*scene_, settings(), to);
        if (standstill_)
            show_standstill();
        else
            show_touches(events_);
    }

    void announce() override {
        if (!sync_) return;
        for (Contact* contact : director().kept<Contact>()) {
            const Heap::Root root(director().heap, contact);
            if (!contact->is_deleted()) contact->process_touches(events_);
        }
    }

    void end() override {
        for (const Contact* contact : director().kept<Contact>()) contact->warn_if_it_cannot_happen();
        if (sync_) sync_->finish();
        sync_.reset();
        standstill_.reset();
    }

    Vec3 shown_gravity() const {
        const std::vector<double>& given = gravity();
        return given.size() == 3 ? Vec3(given[0], given[1], given[2]) : -given[0] * up_();
    }
    void set_gravity(const std::vector<double>& given) {
        if (given.size() != 1 && given.size() != 3)
            throw Error("`gravity=` wants three numbers, or one for a pull against `up`");
        gravity.set(given);
    }

    double time() const { return time_(); }
    Value contacts() const {
        reports_.observe();
        std::vector<Value> all;
        all.reserve(touches_.size());
        for (const ActorTouch& touch : touches_) all.emplace_back(&touch.to_object());
        return director().heap.list(std::move(all));
    }
    double energy() const {
        double sum = 0;
        for (const Body* body : bodies()) sum += body->kinetic_energy() + body->potential_energy();
        for (const Joint* joint : director().kept<Joint>()) sum += joint->state().energy;
        for (const Force* force : director().kept<Force>()) sum += force->energy_of(bodies());
        return sum;
    }
    Vec3 momentum() const {
        Vec3 sum(0);
        for (const Body* body : bodies()) sum += body->momentum();
        return sum;
    }

    Slot<std::vector<double>> gravity{std::vector{9.81}};
    Slot<double> step{Simulation::Settings().step};
    Slot<double> time_scale{1};
    Slot<int> iterations{Simulation::Settings().iterations};

private:
    std::vector<Body*> bodies() const { return bodies_in(director(), scene_); }
    Simulation::Settings settings() const { return {shown_gravity(), step(), iterations()}; }

    void show_time(double time) {
        time_.set(time);
        director().class_state<WorldClock>().time.set(time);
    }
    void show_touches(std::vector<ActorTouch> touches) {
        touches_ = std::move(touches);
        std::unordered_map<const classes::Actor*, std::array<Vec3, 2>> sums;
        for (const auto& [touch, actors] : touches_) {
            for (const auto& [actor, side] : {std::pair(actors[0], 1.0), std::pair(actors[1], -1.0)}) {
                sums[actor][0] += side * touch.normal_force;
                sums[actor][1] += side * touch.friction_force;
            }
        }
        for (Body* body : bodies()) {
            const auto& [normal, friction] = sums[body->actor().get()];
            body->normal_force.set(normal);
            body->friction_force.set(friction);
        }
        reports_.set(reports_() + 1);
    }
    /// Whatever it names is still in the scene, since taking anything out is a change.
    void show_standstill() {
        show_touches(standstill_->touches);
        for (const auto& [joint, load] : standstill_->joint_loads) {
            JointState state = joint->state();
            state.load = load;
            joint->state.set(state);
        }
    }

    classes::Scene* scene_ = nullptr;
    std::shared_ptr<PhysicsSync> sync_;
    std::vector<ActorTouch> touches_;  ///< As `contacts?` shows them.
    std::vector<ActorTouch> events_;   ///< Those of the last tick, to announce.
    std::optional<Standstill> standstill_;
    Slot<std::int64_t> reports_;  ///< Tells bindings that `touches_` has changed.
    Slot<Vec3> up_{Vec3(0, 1, 0)};
    Slot<double> time_;
    TickCounter counter_;
};

}  // namespace

void declare_world(Director& director) {
    ClassBuilder<World>(director, "OBJECT",
                        "A scene's physics. Each scene has one from the start, as its `world`.")
        .kept()  // until a scene uses it, so that one which none does can get its warning
        .slot("gravity", &World::gravity, &World::shown_gravity, &World::set_gravity,
              "A vector, or one number for a pull against the scene's `up`.", {"m/s²"})
        .slot(
            "step", &World::step,
            "Its own step, whatever the frame rate. It is cut up for joints, stiff springs and fast bodies.",
            {"seconds", Limits{1e-7, 1}})
        .slot("time_scale", &World::time_scale,
              "Its seconds for each second of the scene: below 1 is slow motion, 0 freezes.",
              {.limits = Limits{0, 1e6}})
        .slot("iterations", &World::iterations,
              "Of the solver, in each step. Tall stacks and long chains need more.",
              {.limits = Limits{1, 10000}})
        .method("time?", &World::time, "The seconds that it has simulated in this scene.")
        .method("contacts?", &World::contacts,
                "A TOUCH for each pair that presses on each other, or has since the last tick.")
        .method("energy?", &World::energy, "That of all its bodies, springs and FORCEs.")
        .method("momentum?", &World::momentum, "That of all its bodies.");
    IdleRules<World>(director).only_if(
        {"gravity", "step", "iterations"},
        [](World& world) { return world.director().service<PhysicsUse>().has_bodies; },
        "no actor has a `body=`");
}

}  // namespace oscar::liaisons
