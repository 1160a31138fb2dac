#pragma once

// FORCE and its kinds: GRAVITATION, DRAG and FORCE_FIELD. Each acts on many bodies, at their centres of mass.

#include "liaisons/physics/body.hpp"

namespace oscar::liaisons {

/// A body as a force sees it.
struct MassPoint {
    classes::Actor* actor;
    double mass;
    Vec3 position;
    Vec3 velocity;
};

/// The time of the world that ran last. It is a `Director::class_state`.
struct WorldClock {
    Slot<double> time;
};

class Force : public Object {
public:
    static constexpr const char* class_name = "FORCE";

    /// Those of the bodies that take part.
    std::vector<Body*> chosen_from(const std::vector<Body*>& bodies) const;
    /// The force on each point.
    virtual std::vector<Vec3> forces_at(std::span<const MassPoint> points, double time) const = 0;
    virtual double energy_at(std::span<const MassPoint> /*points*/, double /*time*/) const { return 0; }
    /// Whether it may set a body going that lies still.
    virtual bool disturbs_rest() const { return true; }

    /// As the slots show the bodies: its potential energy, and its force on each one that takes part.
    double energy_of(const std::vector<Body*>& bodies) const;
    std::vector<std::pair<Body*, Vec3>> forces_on(const std::vector<Body*>& bodies) const;

protected:
    virtual bool takes_part(const Body& body) const { return body.is_dynamic(); }
    /// Whether its force on one body depends on the others.
    virtual bool is_mutual() const { return false; }

private:
    friend void declare_forces(Director& director);

    Vec3 force_on(classes::Actor* actor) const;
    double energy() const;

    Slot<Refs<classes::Actor>> actors_;
};

}  // namespace oscar::liaisons
