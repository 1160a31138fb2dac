#pragma once

// Forces that change within a step. ODE holds a force constant, so bodies that fly free under such forces are
// moved by a Runge-Kutta method of fifth order with error control. Bodies that contacts or joints hold stay
// with ODE, in substeps over which their forces change little.

#include <functional>
#include <span>

#include "liaisons/physics/ode/rigid_body.hpp"

namespace oscar::liaisons {

struct VaryingLoads {
    std::vector<RigidBody*> bodies;
    /// Adds the load on each of those, with every dynamic body at its `trial` state.
    std::function<void(double time, std::span<Load> loads)> evaluate;
};

class ForceIntegrator {
public:
    struct Substep {
        double time;
        double longest;  ///< In seconds, as is the whole step that it is a part of.
        double whole_step;
        Vec3 gravity;
    };

    /// Tries the next substep, and gives the length with which that is accurate.
    double plan(std::span<RigidBody* const> all_bodies, const Substep& substep);
    /// Gives ODE the loads at the substep's start.
    void add_loads() const;
    /// Puts the free bodies where they have flown to.
    void finish() const;

    VaryingLoads loads;

private:
    using State = std::vector<double>;
    struct Forced {
        RigidBody* body;
        bool is_free;
        Load first;  ///< At the start of the substep.
        bool has_torque = false;
        double change = 0;  ///< Of its acceleration, within the substep.
    };
    /// The greatest so far, against which errors are measured.
    struct Peaks {
        double speed = 0;
        double acceleration = 0;
    };

    void differentiate(const State& state, State& rates, double seconds);
    /// 1 is the most that is allowed. Each grows with the fifth power of the length.
    double flight_error(const State& errors);
    double held_error();

    std::span<RigidBody* const> all_bodies_;
    Substep substep_{};
    double length_ = 0;
    double suggested_length_ = infinity;
    std::vector<Forced> forced_;
    State end_;
    std::map<std::uint64_t, Peaks> peaks_;
};

}  // namespace oscar::liaisons
