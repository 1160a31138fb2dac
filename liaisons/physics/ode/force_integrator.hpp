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
    /// For these two, 1 is the most that is allowed.
    double flight_error(const State& errors);
    double held_change();
    /// Tries ever shorter substeps from this state, until one is accurate.
    void find_length(const State& start);
    void note_held_rate(double rate);

    std::span<RigidBody* const> all_bodies_;
    Substep substep_{};
    double length_ = 0;
    double suggested_length_ = infinity;
    /// The fastest that `held_change` has grown of late, in a second, and when it last came near that.
    double held_rate_ = 0;
    double held_rate_time_ = 0;
    bool is_force_rising_ = false;  ///< That on some held body is greater than ever.
    std::vector<Forced> forced_;
    State end_;
    std::map<std::uint64_t, Peaks> peaks_;
};

}  // namespace oscar::liaisons
