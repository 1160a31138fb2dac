#include <algorithm>
#include <numbers>
#include <utility>

#include "formats/mechanisms/mechanism.hpp"

namespace oscar {
namespace {

/// A translation as a fraction of the arm's length, then a rotation as a quaternion's vector part.
using Twist = std::array<double, 6>;

double dot(const Twist& a, const Twist& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
}

/// Solves (J J' + damping I) x = rhs. The matrix is symmetric positive definite, so it needs no pivoting.
Twist solve_damped(const std::vector<Twist>& columns, double damping, Twist wanted) {
    std::array<Twist, 6> rows{};
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i][i] = damping;
        for (const Twist& column : columns) {
            for (std::size_t j = 0; j < rows.size(); ++j) rows[i][j] += column[i] * column[j];
        }
    }
    for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const double share = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (std::size_t j = 0; j < rows.size(); ++j) rows[i][j] -= share * rows[pivot][j];
            wanted[i] -= share * wanted[pivot];
        }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) wanted[i] /= rows[i][i];
    return wanted;
}

/// Levenberg and Marquardt's method, on the joints between the base and one link.
class Reacher {
public:
    Reacher(const Mechanism& mechanism, const Goal& goal) : mechanism_(mechanism), goal_(goal) {
        for (int link = goal.link; link >= 0; link = mechanism.links[link].parent) {
            const Mechanism::Joint& joint = mechanism.links[link].joint;
            const int driver = joint.leader >= 0 ? joint.leader : link;
            length_ += glm::length(joint.origin.position);
            if (joint.has_one_value() && std::ranges::count(chain_, driver) == 0) chain_.push_back(driver);
        }
        if (length_ == 0) length_ = 1;
    }

    bool descend(Mechanism::State& state) const {
        constexpr double close_enough = 1e-18;
        double damping = 0.01;
        Twist miss = miss_of(state);
        for (int round = 0; round < 300 && dot(miss, miss) > close_enough && damping < 1e6; ++round) {
            Mechanism::State tried = stepped(state, miss, damping);
            const Twist new_miss = miss_of(tried);
            const bool is_better = dot(new_miss, new_miss) < dot(miss, miss);
            damping = std::max(damping * (is_better ? 0.4 : 4), 1e-12);
            if (!is_better) continue;
            state = std::move(tried);
            miss = new_miss;
        }
        return dot(miss, miss) < 1e-12;
    }

    /// A new starting state for the search, further from `state` with each attempt.
    Mechanism::State shaken(Mechanism::State state, int attempt) const {
        for (const int link : chain_) {
            const Mechanism::Joint& joint = mechanism_.links[link].joint;
            const double share = 2 * glm::fract(attempt * std::sqrt(2.5 + link) * std::numbers::phi) - 1;
            state[link][0] =
                limited(link, state[link][0] + share * 0.1 * attempt * (joint.turns() ? 1 : length_ / 4));
        }
        return state;
    }

private:
    double limited(int link, double value) const {
        const Range& limits = mechanism_.links[link].joint.limits;
        return limits.empty() ? value : std::clamp(value, limits.low, limits.high);
    }

    Twist miss_of(const Mechanism::State& state) const {
        const Pose pose = mechanism_.pose_in_base(goal_.link, state);
        const Vec3 shift = (goal_.position - pose.position) / length_;
        const Quat rest = goal_.rotation.value_or(pose.rotation) * glm::conjugate(pose.rotation);
        const Vec3 turn = Vec3(rest.x, rest.y, rest.z) * (rest.w < 0 ? -1.0 : 1.0);
        return {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
    }

    Mechanism::State stepped(Mechanism::State state, const Twist& miss, double damping) const {
        constexpr double nudge = 1e-7;
        constexpr double longest_step = 0.5;
        std::vector<Twist> columns;
        for (const int link : chain_) {
            const double value = std::exchange(state[link][0], state[link][0] + nudge);
            Twist& column = columns.emplace_back(miss_of(state));
            state[link][0] = value;
            for (std::size_t i = 0; i < column.size(); ++i) column[i] = (miss[i] - column[i]) / nudge;
            // A joint at its limit cannot move further this way, so its column of the Jacobian is zeroed.
            if (limited(link, value + std::copysign(nudge, dot(column, miss))) == value) column = {};
        }
        const Twist pull = solve_damped(columns, damping, miss);
        double largest = longest_step;
        for (const Twist& column : columns) largest = std::max(largest, std::abs(dot(column, pull)));
        for (std::size_t i = 0; i < chain_.size(); ++i)
            state[chain_[i]][0] =
                limited(chain_[i], state[chain_[i]][0] + dot(columns[i], pull) * longest_step / largest);
        return state;
    }

    const Mechanism& mechanism_;
    const Goal& goal_;
    std::vector<int> chain_;
    double length_ = 0;
};

}  // namespace

bool reach_goal(const Mechanism& mechanism, const Goal& goal, Mechanism::State& state) {
    constexpr int attempts = 30;
    const Reacher reacher(mechanism, goal);
    const Mechanism::State start = reacher.shaken(state, 0);
    state = start;
    if (reacher.descend(state)) return true;
    const auto distance = [&](const Mechanism::State& one) {
        return glm::distance(mechanism.pose_in_base(goal.link, one).position, goal.position);
    };
    for (int attempt = 1; attempt <= attempts; ++attempt) {
        Mechanism::State other = reacher.shaken(start, attempt);
        const bool is_there = reacher.descend(other);
        // An inexact result is accepted only from the first, slight perturbation, which frees a straight arm
        // without making it jump.
        if (is_there || (attempt == 1 && distance(other) < 0.999 * distance(state))) state = std::move(other);
        if (is_there) return true;
    }
    return false;
}

}  // namespace oscar
