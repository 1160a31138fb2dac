#pragma once

// Solves ordinary differential equations with error control, and keeps the solution so that any moment can be
// read from it. The steps never depend on which moments are asked for, so neither do the answers.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace oscar::geometry {

struct OdeProblem {
    double start = 0;
    std::vector<double> initial;
    double relative_tolerance = 0;
    double absolute_tolerance = 0;
    /// A step is no longer than this, plus `max_step_growth` times the time since the start.
    double max_step = 0;
    double max_step_growth = 0;

    bool operator==(const OdeProblem&) const = default;
};

class OdeSolution {
public:
    /// Fills in the rates. It may throw for a state that makes no sense, and a shorter step is then tried.
    using Rates = std::function<void(double time, std::span<const double> state, std::span<double> rates)>;

    explicit OdeSolution(OdeProblem problem);
    OdeSolution(const OdeSolution&) = delete;
    OdeSolution& operator=(const OdeSolution&) = delete;
    ~OdeSolution();

    const OdeProblem& problem() const { return problem_; }
    /// Before the start, the initial state holds. Throws if the equations cannot be solved as far as that.
    std::vector<double> at(double time, const Rates& rates);

private:
    class Stepper;

    void extend_to(double time, const Rates& rates);

    OdeProblem problem_;
    std::unique_ptr<Stepper> stepper_;
    std::vector<double> times_;    ///< The start, and the end of each step.
    std::vector<double> samples_;  ///< The states at even parts of each step, which fix its polynomial.
};

}  // namespace oscar::geometry
