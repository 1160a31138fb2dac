#include <algorithm>
#include <numbers>
#include <utility>

#include "formats/mechanisms/mechanism.hpp"

namespace oscar::formats {
namespace {

/// A translation as a fraction of the arm's length, then a rotation as a quaternion's vector part.
using Twist = std::array<double, 6>;

double dot(const Twist& a, const Twist& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
}

/// Solves (J J' + damping I) x = rhs. The matrix is symmetric positive definite, so it needs no pivoting.
Twist solve_damped(const std::vector<Twist>& columns, double damping, Twist rhs) {
    std::array<Twist, 6> rows{};
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i][i] = damping;
        for (const Twist& column : columns) {
            for (std::size_t j = 0; j < rows.size(); ++j) rows[i][j] += column[i] * column[j];
        }
    }
    for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (std::size_t j = 0; j < rows.size(); ++j) rows[i][j] -= factor * rows[pivot][j];
            rhs[i] -= factor * rhs[pivot];
        }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) rhs[i] /= rows[i][i];
    return rhs;
}

/// Levenberg and Marquardt's method, on the joints between the base and one link.
class IkSolver {
public:
    IkSolver(const Mechanism& mechanism, const IkGoal& goal) : mechanism_(mechanism), goal_(goal) {
        for (int link = goal.link; link >= 0; link = mechanism.links[link].parent) {
            const Mechanism::Joint& joint = mechanism.links[link].joint;
            const int driver = joint.leader >= 0 ? joint.leader : link;
            length_ += glm::length(joint.origin.position);
            if (joint.has_one_value() && std::ranges::count(chain_, driver) == 0) chain_.push_back(driver);
        }
        if (length_ == 0) length_ = 1;
    }

    bool minimize(Mechanism::State& state) const {
        constexpr double tolerance = 1e-18;
        double damping = 0.01;
        Twist residual = residual_of(state);
        for (int iteration = 0; iteration < 300 && dot(residual, residual) > tolerance && damping < 1e6;
             ++iteration) {
            Mechanism::State candidate = damped_step(state, residual, damping);
            const Twist new_residual = residual_of(candidate);
            const bool is_better = dot(new_residual, new_residual) < dot(residual, residual);
            damping = std::max(damping * (is_better ? 0.4 : 4), 1e-12);
            if (!is_better) continue;
            state = std::move(candidate);
            residual = new_residual;
        }
        return dot(residual, residual) < 1e-12;
    }

    /// A new starting state for the search, further from `state` with each attempt.
    Mechanism::State perturbed(Mechanism::State state, int attempt) const {
        for (const int link : chain_) {
            const Mechanism::Joint& joint = mechanism_.links[link].joint;
            const double jitter = 2 * glm::fract(attempt * std::sqrt(2.5 + link) * std::numbers::phi) - 1;
            state[link][0] = clamp_to_limits(
                link, state[link][0] + jitter * 0.1 * attempt * (joint.is_rotational() ? 1 : length_ / 4));
        }
        return state;
    }

private:
    double clamp_to_limits(int link, double value) const {
        const Range& limits = mechanism_.links[link].joint.limits;
        return limits.empty() ? value : std::clamp(value, limits.low, limits.high);
    }

    Twist residual_of(const Mechanism::State& state) const {
        const Pose pose = mechanism_.pose_in_base(goal_.link, state);
        const Vec3 linear_error = (goal_.position - pose.position) / length_;
        const Quat remaining_rotation =
            goal_.rotation.value_or(pose.rotation) * glm::conjugate(pose.rotation);
        const Vec3 angular_error = Vec3(remaining_rotation.x, remaining_rotation.y, remaining_rotation.z) *
                                   (remaining_rotation.w < 0 ? -1.0 : 1.0);
        return {linear_error.x,  linear_error.y,  linear_error.z,
                angular_error.x, angular_error.y, angular_error.z};
    }

    Mechanism::State damped_step(Mechanism::State state, const Twist& residual, double damping) const {
        constexpr double epsilon = 1e-7;
        constexpr double max_step = 0.5;
        std::vector<Twist> columns;
        for (const int link : chain_) {
            const double value = std::exchange(state[link][0], state[link][0] + epsilon);
            Twist& column = columns.emplace_back(residual_of(state));
            state[link][0] = value;
            for (std::size_t i = 0; i < column.size(); ++i) column[i] = (residual[i] - column[i]) / epsilon;
            // A joint at its limit cannot move further this way, so its column of the Jacobian is zeroed.
            if (clamp_to_limits(link, value + std::copysign(epsilon, dot(column, residual))) == value)
                column = {};
        }
        const Twist solution = solve_damped(columns, damping, residual);
        double largest = max_step;
        for (const Twist& column : columns) largest = std::max(largest, std::abs(dot(column, solution)));
        for (std::size_t i = 0; i < chain_.size(); ++i)
            state[chain_[i]][0] = clamp_to_limits(
                chain_[i], state[chain_[i]][0] + dot(columns[i], solution) * max_step / largest);
        return state;
    }

    const Mechanism& mechanism_;
    const IkGoal& goal_;
    std::vector<int> chain_;
    double length_ = 0;
};

}  // namespace

bool solve_ik(const Mechanism& mechanism, const IkGoal& goal, Mechanism::State& state) {
    constexpr int attempts = 30;
    const IkSolver solver(mechanism, goal);
    const Mechanism::State start = solver.perturbed(state, 0);
    state = start;
    if (solver.minimize(state)) return true;
    const auto distance = [&](const Mechanism::State& candidate) {
        return glm::distance(mechanism.pose_in_base(goal.link, candidate).position, goal.position);
    };
    for (int attempt = 1; attempt <= attempts; ++attempt) {
        Mechanism::State other = solver.perturbed(start, attempt);
        const bool has_converged = solver.minimize(other);
        // An inexact result is accepted only from the first, slight perturbation, which frees a straight arm
        // without making it jump.
        if (has_converged || (attempt == 1 && distance(other) < 0.999 * distance(state)))
            state = std::move(other);
        if (has_converged) return true;
    }
    return false;
}

}  // namespace oscar::formats
