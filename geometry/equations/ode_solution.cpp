#include "geometry/equations/ode_solution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// uBLAS's own checks would throw on the ill-conditioned matrices that stiff equations have.
#define BOOST_UBLAS_NDEBUG
#include <boost/numeric/ublas/storage.hpp>

/// In Boost 1.74 the array behind the implicit stepper's matrices uses members of `std::allocator` that C++20
/// has removed. uBLAS works as well on a vector.
template <class T>
class boost::numeric::ublas::unbounded_array<T, std::allocator<T>> : public std::vector<T> {
public:
    using std::vector<T>::vector;
};

#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4_controller.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include "base/interrupt.hpp"

namespace oscar::geometry {
namespace {

namespace odeint = boost::numeric::odeint;

using State = std::vector<double>;
using Explicit = odeint::controlled_runge_kutta<odeint::runge_kutta_dopri5<State>>;
using Implicit = odeint::rosenbrock4_controller<odeint::rosenbrock4<double>>;

/// The degree of the explicit stepper's dense output. The implicit one's is lower.
constexpr std::size_t parts_of_step = 5;

double fraction_of_step(std::size_t part) {
    return static_cast<double>(part) / parts_of_step;
}

bool are_finite(std::span<const double> numbers) {
    return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

void evaluate(const OdeSolution::Rates& rates, double time, std::span<const double> state,
              std::span<double> out) {
    if (!are_finite(state)) throw Error("the state grows beyond all numbers");
    rates(time, state, out);
    if (!are_finite(out)) throw Error("the rates are infinite, or no numbers");
}

/// The equations for the implicit stepper. Time is the state's last number, so they do not depend on it.
class AutonomousSystem {
public:
    using Vector = Implicit::state_type;
    using Matrix = Implicit::stepper_type::matrix_type;

    /// `scales` tells for each number of the state what is a small amount of it.
    AutonomousSystem(const OdeSolution::Rates& rates, const State& scales)
        : rates_(&rates), scales_(&scales) {}

    void operator()(const Vector& state, Vector& out, double /*time*/) const {
        const std::size_t size = state.size() - 1;
        evaluate(*rates_, state[size], {state.data().data(), size}, {out.data().data(), size});
        out[size] = 1;
    }

    /// The Jacobian, by forward differences.
    void operator()(const Vector& state, Matrix& jacobian, double time, Vector& by_time) const {
        constexpr double relative_change = 1.5e-8;
        Vector here(state.size());
        Vector there(state.size());
        (*this)(state, here, time);
        Vector moved = state;
        for (std::size_t column = 0; column < state.size(); ++column) {
            moved[column] += relative_change * std::max(std::abs(state[column]), (*scales_)[column]);
            (*this)(moved, there, time);
            for (std::size_t row = 0; row < state.size(); ++row)
                jacobian(row, column) = (there[row] - here[row]) / (moved[column] - state[column]);
            moved[column] = state[column];
            by_time[column] = 0;
        }
    }

private:
    const OdeSolution::Rates* rates_;
    const State* scales_;
};

}  // namespace

/// Takes Dormand-Prince steps of order 5 until a Rosenbrock step of order 4 proves to go much further, which
/// means that the equations are stiff.
class OdeSolution::Stepper {
public:
    explicit Stepper(const OdeProblem& problem)
        : problem_(problem),
          explicit_(Explicit::error_checker_type(problem.absolute_tolerance, problem.relative_tolerance)),
          implicit_(problem.absolute_tolerance, problem.relative_tolerance),
          time_(problem.start),
          state_(problem.initial),
          step_(1e-6 * std::max(1.0, std::abs(problem.start))) {}

    /// Takes one step, appends its samples, and gives the time at its end. If it throws, it can be asked
    /// again.
    double advance(const Rates& rates, std::vector<double>& samples) {
        if (slope_.empty()) {
            State slope(state_.size());
            evaluate(rates, time_, state_, slope);
            slope_ = std::move(slope);
        }
        if (!is_stiff_ && steps_ >= next_trial_ && try_stiff(rates, samples)) return time_;
        const double first_try = step_;
        for (std::optional<Error> refusal;;) {
            step_ = std::min(step_, max_step());
            if (!(step_ > 1e-14 * std::abs(time_) && step_ > 1e-250)) {
                step_ = first_try;
                throw refusal.value_or(collapse());
            }
            try {
                if (is_stiff_ ? try_implicit(rates, step_, samples) : try_explicit(rates, samples)) break;
            } catch (const Error& error) {
                if (error.kind != Error::Kind::plain && error.kind != Error::Kind::thrown) throw;
                refusal = error;
                step_ /= 4;
            }
        }
        ++steps_;
        return time_;
    }

private:
    double max_step() const {
        constexpr double longest = 1e200;
        return std::min(problem_.max_step + problem_.max_step_growth * (time_ - problem_.start), longest);
    }

    static Error collapse() {
        return Error("the state changes too fast to be followed")
            .hint("it may grow without bound there, as it does where two point masses meet");
    }

    bool try_explicit(const Rates& rates, std::vector<double>& samples) {
        const auto system = [&](const State& state, State& out, double time) {
            evaluate(rates, time, state, out);
        };
        State next(state_.size());
        State next_slope(state_.size());
        double end = time_;
        if (explicit_.try_step(system, state_, slope_, end, next, next_slope, step_) == odeint::fail)
            return false;
        State between(state_.size());
        for (std::size_t part = 1; part < parts_of_step; ++part) {
            // The step is given from 0, since a late and short one has too few digits for its parts.
            explicit_.stepper().calc_state(fraction_of_step(part) * (end - time_), between, state_, slope_,
                                           0.0, next, next_slope, end - time_);
            samples.insert(samples.end(), between.begin(), between.end());
        }
        samples.insert(samples.end(), next.begin(), next.end());
        time_ = end;
        state_ = std::move(next);
        slope_ = std::move(next_slope);
        return true;
    }

    bool try_implicit(const Rates& rates, double& step, std::vector<double>& samples) {
        const std::size_t size = state_.size();
        State scales(size, problem_.absolute_tolerance / problem_.relative_tolerance);
        scales.push_back(step);
        const AutonomousSystem system(rates, scales);
        AutonomousSystem::Vector now(size + 1);
        std::ranges::copy(state_, now.data().begin());
        now[size] = time_;
        AutonomousSystem::Vector next(size + 1);
        double end = time_;
        if (implicit_.try_step(std::pair(system, system), now, end, next, step) == odeint::fail) return false;
        implicit_.stepper().prepare_dense_output();
        AutonomousSystem::Vector between(size + 1);
        for (std::size_t part = 1; part <= parts_of_step; ++part) {
            implicit_.stepper().calc_state(fraction_of_step(part), between, now, 0.0, next, 1.0);
            samples.insert(samples.end(), between.data().begin(), between.data().end() - 1);
        }
        time_ = end;
        state_.assign(next.data().begin(), next.data().end() - 1);
        return true;
    }

    /// Takes an implicit step if one that is ten times as long keeps within the tolerance.
    bool try_stiff(const Rates& rates, std::vector<double>& samples) {
        constexpr std::size_t max_size = 200;
        double step = 10 * step_;
        try {
            is_stiff_ = state_.size() <= max_size && step <= max_step() && try_implicit(rates, step, samples);
        } catch (const Error& error) {
            if (error.kind != Error::Kind::plain && error.kind != Error::Kind::thrown) throw;
        }
        if (is_stiff_) step_ = step;
        next_trial_ = steps_ + 100 + 10 * state_.size();
        return is_stiff_;
    }

    const OdeProblem& problem_;
    Explicit explicit_;
    Implicit implicit_;
    double time_;
    State state_;
    State slope_;  ///< The rates at `state_`, for explicit steps.
    double step_;
    std::size_t steps_ = 0;
    std::size_t next_trial_ = 100;
    bool is_stiff_ = false;
};

OdeSolution::OdeSolution(OdeProblem problem)
    : problem_(std::move(problem)),
      stepper_(std::make_unique<Stepper>(problem_)),
      times_{problem_.start},
      samples_(problem_.initial) {}

OdeSolution::~OdeSolution() = default;

void OdeSolution::extend_to(double time, const Rates& rates) {
    constexpr std::size_t max_numbers = 50'000'000;
    constexpr double max_steps_at_once = 300'000;
    constexpr std::size_t stretch = 10'000;
    for (std::size_t steps = 1; times_.back() < time; ++steps) {
        check_interrupt();
        times_.push_back(stepper_->advance(rates, samples_));
        if (samples_.size() > max_numbers)
            throw Error("the solution has grown too large to keep").hint("allow a larger `tolerance=`");
        if (steps % stretch != 0) continue;
        // Steps may lengthen again, so only a pace that is far too slow ends it early.
        const double steps_left =
            stretch * (time - times_.back()) / (times_.back() - times_[times_.size() - 1 - stretch]);
        if (static_cast<double>(steps) >= max_steps_at_once || steps_left > 100 * max_steps_at_once)
            throw Error(fmt::format("it would take some {:.1e} more steps to reach the time {:.6g}",
                                    steps_left, time))
                .hint(
                    "a rate that flips back and forth, as friction by `sign(v)` does, must be smoothed, as "
                    "by "
                    "`tanh(v / 0.001)`")
                .hint("otherwise, allow a larger `tolerance=`");
    }
}

std::vector<double> OdeSolution::at(double time, const Rates& rates) {
    if (!(time > problem_.start)) return problem_.initial;
    try {
        extend_to(time, rates);
    } catch (Error& error) {
        error.add_context(fmt::format("at the equations' time {:.6g}", times_.back()));
        throw;
    }
    const auto step = static_cast<std::size_t>(std::ranges::lower_bound(times_, time) - times_.begin()) - 1;
    const double position = parts_of_step * (time - times_[step]) / (times_[step + 1] - times_[step]);
    const std::size_t size = problem_.initial.size();
    const std::span<const double> samples = std::span(samples_).subspan(step * parts_of_step * size);
    // Lagrange's interpolation of the changes, so that a number that stays the same does so exactly.
    std::vector<double> state(samples.begin(), samples.begin() + static_cast<std::ptrdiff_t>(size));
    for (std::size_t part = 1; part <= parts_of_step; ++part) {
        double weight = 1;
        for (std::size_t other = 0; other <= parts_of_step; ++other) {
            const auto node = static_cast<double>(other);
            if (other != part) weight *= (position - node) / (static_cast<double>(part) - node);
        }
        for (std::size_t i = 0; i < size; ++i) state[i] += weight * (samples[part * size + i] - samples[i]);
    }
    return state;
}

}  // namespace oscar::geometry
