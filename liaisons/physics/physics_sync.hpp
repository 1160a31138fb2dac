#pragma once

// Keeps a simulation and a scene's objects in step. At each tick it pushes in what scripts and cues have
// changed, advances the simulation, and pulls out the bodies' poses and velocities.

#include "liaisons/physics/contact.hpp"
#include "liaisons/physics/joint.hpp"
#include "liaisons/physics/kinematic_courses.hpp"
#include "liaisons/physics/varying_forces.hpp"

namespace oscar::liaisons {

class PhysicsSync {
public:
    /// From one tick to the next.
    struct Tick {
        double from = 0;  ///< These two are the world's times.
        double to = 0;
        double scene_time = 0;
        double scene_seconds = 0;
    };

    /// `show_time` writes the world's time to `time`.
    PhysicsSync(classes::Scene& scene, const SlotBase& time, std::function<void(double)> show_time);
    PhysicsSync(const PhysicsSync&) = delete;
    PhysicsSync& operator=(const PhysicsSync&) = delete;

    /// Begins a tick.
    void push(const Simulation::Settings& settings, const Tick& tick);
    /// Advances to a time within the tick, and shows that in the slots. Gives what bears on what then.
    std::vector<ActorTouch> stop_at(double time);
    /// Advances to the tick's end, and shows that. Gives the tick's touches.
    std::vector<ActorTouch> pull();
    /// Whether a script has changed anything that bears on the forces, since the last call.
    bool take_changes();
    /// Lets go of the actors.
    void finish();
    void trace(Tracer& tracer) const;

private:
    /// An actor that is in the simulation.
    struct BodyLink {
        classes::Actor* actor = nullptr;
        Body* body = nullptr;  ///< Null for a FLOOR that has none.
        RigidBody* rigid = nullptr;
        Vec3 scale{1};
        Pose last_synced_pose;  ///< The actor's local pose when it last agreed with the body.
        Load added;             ///< The load that scripts added for this tick.
        Load
            impulse_remainder;  ///< The impulse still to apply, since whole steps do not match ticks exactly.
        bool is_present = false;
        Load given_load;                 ///< What its slots held at the start of the tick.
        std::optional<Pose> shown_pose;  ///< Of a dynamic body, in the world.
        /// For a kinematic body that keeps to its velocity: its actor's slots at the end of the tick.
        std::optional<std::pair<Vec3, classes::Actor::Rotation>> last_placement;
    };

    void look_ahead_at_clocks(int legs);
    void look_ahead_at_cues(int legs);
    void push_actors(const std::vector<classes::Actor*>& actors);
    void push_actor(classes::Actor& actor);
    void push_steering(BodyLink& link, bool is_new) const;
    void push_motion(BodyLink& link, bool is_new);
    void push_joints();
    void advance_to(double time);
    void show_body(BodyLink& link, double time) const;
    void show_state(double time);
    std::vector<const SlotBase*> state_slots() const;
    std::vector<ActorTouch> with_actors(std::span<const Touch> touches) const;

    classes::Scene& scene_;
    const SlotBase& time_;
    std::function<void(double)> show_time_;
    Simulation simulation_;
    VaryingForces forces_;
    Tick tick_;
    double reached_ = 0;  ///< The simulation's time when the tick began.
    bool has_new_loads_ = false;
    Vec3 gravity_{0};
    std::map<std::uint64_t, BodyLink> links_;
    std::vector<Body*> bodies_;
    KinematicCourses clock_courses_;  ///< Those of this tick.
    /// Bodies follow these a tick late, because scripts take their turn before the cues have moved the
    /// actors.
    KinematicCourses cue_courses_;
    std::vector<BodyLink*> parents_first_;
    std::map<std::uint64_t, Joint*> joints_;
};

}  // namespace oscar::liaisons
