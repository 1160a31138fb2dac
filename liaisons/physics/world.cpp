#include "classes/scene/scene.hpp"
#include "director/clock.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "liaisons/physics/physics_sync.hpp"
#include "liaisons/physics/physics_use.hpp"

namespace oscar::liaisons {
namespace {

class World final : public classes::ScenePhysics {
public:
    void on_made() override {
        // A copy takes only the settings.
        scene_ = nullptr;
        sync_.reset();
        touches_.clear();
    }

    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        tracer.mark(scene_);

        if (sync_) sync_->trace(tracer);
        for (const ActorTouch& touch : touches_) {
            for (const classes::Actor* actor : touch.actors) tracer.mark(actor);
        }
    }

    void begin(classes::Scene& scene) override {
        director().release(*this);
        on_made();
        scene_ = &scene;
        up_.set(scene.up().unit);
        time_.set(0);
        for (Body* body : bodies()) body->gravity.set(shown_gravity());
    }

    void advance(double seconds, const classes::Stops& stops) override {
        for (const double fraction : stops.fractions) stops.look(fraction);
        const double from = time_();
        if (time_scale() > 0) counter_.advance(time_, 1 / (seconds * time_scale()));
        if (!director().service<PhysicsUse>().has_bodies) return;
        if (!sync_) sync_ = std::make_shared<PhysicsSync>(*scene_);

        sync_->advance({shown_gravity(), step(), iterations()}, from, time_());
        touches_ = sync_->take_touches();
    }

    void announce() override {
        if (!sync_) return;
        reports_.set(reports_() + 1);
        for (Contact* contact : director().kept<Contact>()) {
            const Heap::Root root(director().heap, contact);
            if (!contact->is_deleted()) contact->process_touches(touches_);
        }
    }

    void end() override {
        for (const Contact* contact : director().kept<Contact>()) contact->warn_if_it_cannot_happen();
        if (sync_) sync_->finish();
        sync_.reset();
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
    std::vector<Body*> bodies() const {
        std::vector<Body*> found;
        for (const classes::Actor* actor :
             scene_ != nullptr ? scene_->cast_of<classes::Actor>() : director().kept<classes::Actor>()) {
            classes::ActorBody* body = actor->body().is_unresolved() ? nullptr : actor->body().get();
            if (body != nullptr && body->actor().get() == actor && !actor->parent().is_unresolved() &&
                actor->is_shown())
                found.push_back(static_cast<Body*>(body));
        }
        return found;
    }

    classes::Scene* scene_ = nullptr;
    std::shared_ptr<PhysicsSync> sync_;
    std::vector<ActorTouch> touches_;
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
                "A TOUCH for each pair that pressed on each other since the last tick.")
        .method("energy?", &World::energy, "That of all its bodies and springs.")
        .method("momentum?", &World::momentum, "That of all its bodies.");
    IdleRules<World>(director).only_if(
        {"gravity", "step", "iterations"},
        [](World& world) { return world.director().service<PhysicsUse>().has_bodies; },
        "no actor has a `body=`");
}

}  // namespace oscar::liaisons
