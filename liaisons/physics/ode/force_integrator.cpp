#include "liaisons/physics/ode/force_integrator.hpp"

#include <algorithm>
#include <boost/numeric/odeint/stepper/runge_kutta_cash_karp54_classic.hpp>
#include <cmath>
#include <utility>

namespace oscar::liaisons {
namespace {

/// A whole step is cut into no more parts than these for a force that jumps or a body that is held, and at
/// all.
constexpr double usual_max_parts = 64;
constexpr double max_parts = 65536;

/// A free body's numbers in the integrator's state, or their rates or errors.
struct Flight {
    Vec3 centre;
    Vec3 velocity;
    Quat rotation;
    Vec3 angular_momentum;

    static constexpr std::size_t size = 13;

    static Flight read(const std::vector<double>& state, std::size_t index) {
        const double* at = &state[index * size];
        return {{at[0], at[1], at[2]},
                {at[3], at[4], at[5]},
                {at[6], at[7], at[8], at[9]},
                {at[10], at[11], at[12]}};
    }
    void write(std::vector<double>& state, std::size_t index) const {
        std::ranges::copy(std::array{centre.x, centre.y, centre.z, velocity.x, velocity.y, velocity.z,
                                     rotation.w, rotation.x, rotation.y, rotation.z, angular_momentum.x,
                                     angular_momentum.y, angular_momentum.z},
                          &state[index * size]);
    }
    BodyState as_state(const RigidBody& body) const {
        const Quat unit = glm::normalize(rotation);
        return {centre, unit, {velocity, body.inertia.spin(unit, angular_momentum)}};
    }
};

/// Carries on with the acceleration of the last substep. A held body's velocity in ODE is that of half a
/// substep before.
BodyState extrapolated(const RigidBody& body, double seconds, double substep) {
    const BodyState now = body.state();
    const Leg& last = body.leg();
    const double rate = last.seconds > 0 && !body.is_asleep() ? 1 / last.seconds : 0;
    const Vec3 linear = rate * (last.to.motion.velocity - last.from.motion.velocity);
    const Vec3 angular = rate * (last.to.motion.angular_velocity - last.from.motion.angular_velocity);
    const double lag = last.course == Course::straight ? substep / 2 : 0;
    const auto motion_after = [&](double time) {
        return Motion{now.motion.velocity + (lag + time) * linear,
                      now.motion.angular_velocity + (lag + time) * angular};
    };
    const Motion mean = motion_after(seconds / 2);
    return {now.centre + seconds * mean.velocity, rotated(now.rotation, seconds * mean.angular_velocity),
            motion_after(seconds)};
}

/// The greatest acceleration of any point of a body.
double acceleration_from(const Load& load, const RigidBody& body) {
    const Motion response = body.response_to(load);
    return glm::length(response.velocity) +
           glm::length(response.angular_velocity) * std::max(body.bounding_radius, 1e-3);
}

}  // namespace

void ForceIntegrator::differentiate(const State& state, State& rates, double seconds) {
    for (std::size_t i = 0; i < forced_.size(); ++i) {
        if (forced_[i].is_free) forced_[i].body->trial = Flight::read(state, i).as_state(*forced_[i].body);
    }
    for (RigidBody* body : all_bodies_) {
        if (body->definition.is_dynamic && !body->trial) body->trial = extrapolated(*body, seconds, length_);
    }
    std::vector<Load> found(forced_.size());
    loads.evaluate(substep_.time + seconds, found);
    std::ranges::fill(rates, 0);
    for (std::size_t i = 0; i < forced_.size(); ++i) {
        Forced& one = forced_[i];
        const RigidBody& body = *one.body;
        if (seconds == 0) one.first = found[i];
        one.has_torque = one.has_torque || found[i].torque != Vec3(0);
        if (!one.is_free) {
            one.change = std::max(one.change, acceleration_from(found[i] + one.first * -1, body));
            continue;
        }
        const Flight flight = Flight::read(state, i);
        const Load load = found[i] + body.settings.load;
        Flight{flight.velocity,
               substep_.gravity + load.force / body.definition.mass.mass -
                   body.settings.damping * flight.velocity,
               Quat(0, body.trial->motion.angular_velocity / 2.0) * flight.rotation,
               load.torque - body.settings.angular_damping * flight.angular_momentum}
            .write(rates, i);
    }
    for (RigidBody* body : all_bodies_) body->trial.reset();
}

double ForceIntegrator::flight_error(const State& errors) {
    constexpr double tolerance = 1e-8;
    double worst = 0;
    for (std::size_t i = 0; i < forced_.size(); ++i) {
        const Forced& one = forced_[i];
        if (!one.is_free) continue;
        const Flight error = Flight::read(errors, i);
        const Flight end = Flight::read(end_, i);
        double& peak = peaks_[one.body->id].speed;
        peak = std::max(peak, glm::length(one.body->motion().velocity));
        // A body that all but stands still, as between two equal pulls, has only rounding errors.
        const double speed =
            std::max(peak, glm::length(end.velocity)) + 1e-6 * (one.body->bounding_radius + 1e-3);
        double sum = (glm::length(error.velocity) + glm::length(error.centre) / substep_.whole_step) / speed;
        if (one.has_torque)
            sum += glm::length(error.rotation) +
                   substep_.whole_step *
                       glm::length(one.body->inertia.spin(end.rotation, error.angular_momentum));
        worst = std::isnan(sum) ? infinity : std::max(worst, sum);
    }
    return worst / tolerance;
}

double ForceIntegrator::held_change() {
    // In a heap, something's force jumps at every step.
    constexpr std::ptrdiff_t few = 32;
    const double tolerance = std::ranges::count(forced_, false, &Forced::is_free) <= few ? 0.005 : 0.3;
    double worst = 0;
    for (const Forced& one : forced_) {
        if (one.change == 0) continue;
        double& peak = peaks_[one.body->id].acceleration;
        const double acceleration = acceleration_from(one.first, *one.body);
        is_force_rising_ = is_force_rising_ || acceleration > peak;
        peak = std::max(peak, acceleration);
        worst = std::max(worst, one.change / (peak + one.change + 0.02 * glm::length(substep_.gravity)));
    }
    return worst / tolerance;
}

/// ODE's method keeps an oscillator's energy only while its steps are equal, so they stay short for a while.
void ForceIntegrator::note_held_rate(double rate) {
    constexpr double seconds_remembered = 4;
    const bool is_outdated = substep_.time - held_rate_time_ > seconds_remembered;
    held_rate_ = std::max(rate, is_outdated ? held_rate_ / 2 : held_rate_);
    if (is_outdated || rate > held_rate_ / 2) held_rate_time_ = substep_.time;
}

void ForceIntegrator::find_length(const State& start) {
    const double short_length = substep_.whole_step / usual_max_parts;
    boost::numeric::odeint::runge_kutta_cash_karp54_classic<State> stepper;
    const auto system = [&](const State& state, State& rates, double seconds) {
        differentiate(state, rates, seconds);
    };
    State errors(start.size());
    is_force_rising_ = false;
    for (double last_error = infinity;; length_ /= 2) {
        for (Forced& one : forced_) one.change = 0;
        stepper.do_step(system, end_ = start, 0.0, length_, errors);
        const double error = flight_error(errors);
        const double change = held_change();
        // Halving a step takes a smooth force's error to a 32nd. Where a force jumps it does little, however
        // often it is done.
        const bool was_halved = std::isfinite(last_error);
        const double gain = std::exchange(last_error, error) / error;
        const bool is_flight_good = error <= 1 || (length_ <= short_length && gain < 8);
        const bool is_hold_good = change <= 1 || length_ <= short_length;
        if (!(is_flight_good && is_hold_good) && length_ > substep_.whole_step / max_parts) continue;
        // A force that rises from nothing seems to change fast, only since it has been so small.
        if (change <= 1 && !is_force_rising_) note_held_rate(change / length_);
        if (was_halved)
            suggested_length_ = gain > 12 && gain < 100 ? length_ : std::max(length_, short_length);
        else if (error < 0.02)
            suggested_length_ = std::min(2 * suggested_length_, substep_.whole_step);
        return;
    }
}

double ForceIntegrator::plan(std::span<RigidBody* const> all_bodies, const Substep& substep) {
    forced_.clear();
    if (loads.bodies.empty()) return substep.longest;
    all_bodies_ = all_bodies;
    for (RigidBody* body : all_bodies) body->trial.reset();  // an error may have left some
    substep_ = substep;
    State start(loads.bodies.size() * Flight::size);
    for (RigidBody* body : loads.bodies) {
        const auto [centre, rotation, motion] = body->state();
        Flight{centre, motion.velocity, rotation, body->inertia.momentum(rotation, motion.angular_velocity)}
            .write(start, forced_.size());
        forced_.push_back({body, !body->is_touching && body->joints == 0 && !body->is_asleep()});
    }
    const double held_parts =
        std::exp2(std::ceil(std::log2(std::clamp(held_rate_ * substep.whole_step, 1.0, usual_max_parts))));
    const double wanted = std::min(suggested_length_, substep.whole_step / held_parts);
    length_ = substep.longest / std::max(std::ceil(substep.longest / wanted - 1e-6), 1.0);
    find_length(start);
    return length_;
}

void ForceIntegrator::add_loads() const {
    for (const Forced& one : forced_) one.body->add_load(one.first);
}

void ForceIntegrator::finish() const {
    for (std::size_t i = 0; i < forced_.size(); ++i) {
        if (!forced_[i].is_free) continue;
        RigidBody& body = *forced_[i].body;
        const Flight end = Flight::read(end_, i);
        // With no torque to follow, the rotation that ODE gave it keeps the energy better.
        body.end_step_at(forced_[i].has_torque ? end.as_state(body)
                                               : BodyState{end.centre,
                                                           body.state().rotation,
                                                           {end.velocity, body.motion().angular_velocity}});
    }
}

}  // namespace oscar::liaisons
