#pragma once

// BODY: an actor's rigid body, as scripts see it. Between ticks its slots (the properties that scripts read
// and write) are authoritative: the physics world reads them before it steps, and writes the motion back.

#include "classes/cast/actor.hpp"
#include "liaisons/physics/given_inertia.hpp"
#include "liaisons/physics/ode/rigid_body.hpp"

namespace oscar::classes {
class Scene;
}

namespace oscar::liaisons {

/// The scripts' names for the collision proxy of a mesh: its convex hull, the triangles themselves, or convex
/// pieces.
inline std::vector<std::string> names_of(StandIn /*tag*/) {
    return {"hull", "mesh", "pieces"};
}

class Body final : public classes::ActorBody {
public:
    std::vector<classes::Part> parts() const override;
    Vec3 spin() const override { return angular_velocity(); }
    std::string description() const override;
    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;
    void trace(Tracer& tracer) const override;

    bool is_dynamic() const override;
    /// Throws an error that names the actor if the body cannot be simulated. `scale` is the actor's world
    /// scale.
    BodyDefinition definition(const Vec3& scale) const;
    /// The definition of a ground plane, which is solid without a BODY.
    static BodyDefinition ground(const Vec3& up);
    BodySettings settings() const;
    Load load() const { return {force_(), torque_()}; }
    bool has_bound_load() const { return force_.is_bound() || torque_.is_bound(); }
    bool has_given_mass() const { return mass_().has_value(); }
    /// Its mass and the centre of that. For one that is not dynamic, its `mass=` and its actor's position.
    std::pair<double, Vec3> point_mass() const;
    /// The slots that physics writes as it moves.
    std::array<const SlotBase*, 2> motion_slots() const { return {&velocity, &angular_velocity}; }

    Motion motion() const { return {velocity(), glm::radians(angular_velocity())}; }
    /// The linear and angular velocity that the script has set, which a kinematic body maintains.
    Motion given_motion() const;
    /// Stores the velocities in the slots, and remembers them in `last_written_motion`.
    void write_motion(const Motion& shown);
    Vec3 momentum() const;
    /// About the world's origin.
    Vec3 angular_momentum() const;
    double kinetic_energy() const;
    double potential_energy() const;

    /// Accumulated since the last tick. The world applies and clears both.
    Load added_load;
    Load added_impulse;
    bool has_impulse_in_slots = false;  ///< `velocity` already includes `added_impulse`.
    /// The motion that the world last wrote, plus later impulses. If the slots differ, a script has set them.
    std::optional<Motion> last_written_motion;
    Motion kinematic_motion;  ///< The motion that a script set while the body was kinematic.
    Slot<bool> is_asleep;
    /// The sums over all its contacts.
    Slot<Vec3> normal_force{Vec3(0)};
    Slot<Vec3> friction_force{Vec3(0)};
    Slot<Vec3> gravity{Vec3(0, -9.81, 0)};  ///< The gravity of the world that it was last in.

    Slot<bool> is_kinematic;

private:
    friend void declare_body(Director& director);
    friend void declare_idle_bodies(Director& director);

    /// Its mass properties in world coordinates. Nothing if it has no actor or is not dynamic.
    std::optional<MassProperties> mass_in_world() const;
    /// Its mass properties along its actor's axes. The mass is 0 if it has no actor or is not dynamic.
    MassProperties local_mass_properties() const;
    /// These three are the slots' getters: the value that was set, or else the one computed from the shapes.
    std::optional<double> effective_mass() const;
    std::optional<Vec3> effective_centre() const;
    std::optional<GivenInertia> effective_inertia() const;
    std::optional<GivenInertia> inertia_tensor() const;
    void set_mass(std::optional<double> given) { mass_.set(given); }
    void set_density(double given);
    void set_centre(std::optional<Vec3> given) { centre_.set(given); }
    void set_inertia(std::optional<GivenInertia> given);

    Load load_at(const Vec3& force, const Vec3& point) const;
    void add_force(const Vec3& force) { add_load({force}); }
    void add_torque(const Vec3& torque) { add_load({Vec3(0), torque}); }
    void add_force_at(const Vec3& force, const Vec3& point) { add_load(load_at(force, point)); }
    void add_load(const Load& load);
    void add_impulse(const Vec3& impulse) { apply_impulse({impulse}); }
    void add_angular_impulse(const Vec3& impulse) { apply_impulse({Vec3(0), impulse}); }
    void add_impulse_at(const Vec3& impulse, const Vec3& point) { apply_impulse(load_at(impulse, point)); }
    void apply_impulse(const Load& impulse);

    Slot<std::optional<double>> mass_;
    Slot<double> density_{1000};
    Slot<std::optional<Vec3>> centre_;
    Slot<std::optional<GivenInertia>> inertia_;
    Slot<Vec3> velocity{Vec3(0)};
    Slot<Vec3> angular_velocity{Vec3(0)};
    Slot<Vec3> force_{Vec3(0)};
    Slot<Vec3> torque_{Vec3(0)};
    Slot<std::optional<double>> friction_;
    Slot<std::optional<double>> rolling_friction_;
    Slot<std::optional<double>> bounce_;
    Slot<double> damping_;
    Slot<double> angular_damping_;
    Slot<bool> is_static_;
    Slot<bool> may_sleep_{true};
    Slot<std::string> group_;
    Slot<std::vector<std::string>> ignores_;
    Slot<Refs<Object>> shapes_;
    Slot<std::optional<StandIn>> stand_in_;
};

/// The actors of a scene that are solid: floors, and those with a body.
std::vector<classes::Actor*> solid_actors(const classes::Scene& scene);
/// The bodies of a scene's actors or, with no scene, of all. It leaves out what is not complete yet.
std::vector<Body*> bodies_in(const Director& director, const classes::Scene* scene);

}  // namespace oscar::liaisons
