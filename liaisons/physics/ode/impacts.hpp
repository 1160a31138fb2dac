#pragma once

// Impacts: when in a substep the first one happens, and the impulses with which it passes from body to body.
// Both take time, so they draw on an allowance. A heap that uses it up has its impacts at the ends of steps.

#include <functional>

#include "liaisons/physics/ode/touch_log.hpp"

namespace oscar::liaisons {

class Impacts {
public:
    /// An impact is solved as a step of this many seconds.
    static constexpr double instant = 1e-10;
    /// Solves the contact joints that have been added for these contacts, and gives the work that took.
    using Solver = std::function<double(std::span<const ContactManifold>)>;

    Impacts(ContactManager& contacts, TouchLog& log, Solver solver)
        : contacts_(contacts), log_(log), solve_(std::move(solver)) {}

    /// Work is counted in bodies that are stepped, and a contact point is worth five.
    void spend(double work) { allowance_ -= work; }
    void renew_allowance();
    bool is_affordable() const { return allowance_ > 0; }

    /// The fraction of the last substep at which its first impact happened, or 1.
    double first_in_substep(std::span<const ContactManifold> passing_pairs);
    /// Whether there is one at the present contacts.
    bool is_pending() const;
    /// Resolves those at the present contacts, and says whether there were any.
    bool resolve(std::span<RigidBody* const> bodies, double time);

    /// The iterations in which the solver shares an impulse evenly between the points of these contacts.
    static double iterations_to_share(std::span<const ContactManifold> contacts);

    double substep = 1;  ///< The usual length of one, in seconds.
    double gravity = 0;

private:
    bool is_impact(const ContactManifold& manifold, const ContactPoint& point) const;
    bool has_impact(const ContactManifold& manifold) const;
    /// The first fraction of the substep at which the two have met, if that is before `latest`.
    std::optional<double> meeting_before(const ContactManifold& manifold, double latest);
    /// The fraction of the substep at which two prisms were deepest in each other, or 1 if they stayed apart.
    double deepest_graze(const ContactManifold& pair);
    std::vector<std::pair<RigidBody*, double>> back_up_spheres();
    /// Adds the joints of the next round, and gives their contacts. None when all is over.
    std::vector<ContactManifold> prepare_round(bool is_first);

    static constexpr double max_allowance = 100'000;

    ContactManager& contacts_;
    TouchLog& log_;
    Solver solve_;
    double allowance_ = max_allowance;
};

}  // namespace oscar::liaisons
