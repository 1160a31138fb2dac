#pragma once

// Keeps a simulation and a scene's objects in step. At each tick it pushes in what scripts and cues have
// changed, advances the simulation, and pulls out the bodies' poses and velocities.

#include "liaisons/physics/body.hpp"
#include "liaisons/physics/contact.hpp"
#include "liaisons/physics/joint.hpp"
#include "liaisons/physics/ode/simulation.hpp"

namespace oscar::classes {
class Scene;
}

namespace oscar::liaisons {

class PhysicsSync {
public:
    explicit PhysicsSync(classes::Scene& scene);

    /// Advances from one world time to the next, in seconds.
    void advance(const Simulation::Settings& settings, double from, double to);
    std::vector<ActorTouch> take_touches();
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
    };

    void push_actor(classes::Actor& actor, double from, double to);
    void push_motion(BodyLink& link, bool is_new);
    void push_joints();
    void pull_body(BodyLink& link, double fraction, double missing_seconds);

    classes::Scene& scene_;
    Simulation simulation_;
    Vec3 gravity_{0};
    std::map<std::uint64_t, BodyLink> links_;
    std::map<std::uint64_t, Joint*> joints_;
};

}  // namespace oscar::liaisons
