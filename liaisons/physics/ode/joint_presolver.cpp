#include "liaisons/physics/ode/joint_presolver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace oscar::liaisons {
namespace {

/// The bodies of a joint that it can move. The others are null.
std::array<const RigidBody*, 2> movable_ends(const RigidJoint& joint) {
    const auto movable = [](const RigidBody* body) {
        return body != nullptr && body->definition.is_dynamic ? body : nullptr;
    };
    return {movable(&joint.first), movable(joint.second)};
}

double power_of(const Load& load, const Motion& motion) {
    return glm::dot(load.force, motion.velocity) + glm::dot(load.torque, motion.angular_velocity);
}

/// A symmetric, positive definite matrix. It keeps each row from its first entry to the diagonal.
class SkylineMatrix {
public:
    /// Adds a row, and gives its entries from `first_column` on.
    double* add_row(std::size_t first_column) {
        const std::size_t start = entries_.size();
        entries_.resize(start + rows_.size() + 1 - first_column);
        rows_.push_back({first_column, start});
        return &entries_[start];
    }

    /// By Cholesky's method, which overwrites the matrix.
    void solve(std::vector<double>& values) {
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            const std::size_t first = rows_[i].first;
            for (std::size_t j = first; j <= i; ++j) {
                const std::size_t from = std::max(first, rows_[j].first);
                const double rest = at(i, j) - std::inner_product(&at(i, from), &at(i, j), &at(j, from), 0.0);
                // A row that adds nothing to those before it gets no effort.
                at(i, j) = j < i ? rest / at(j, j) : rest > 1e-13 * at(i, i) ? std::sqrt(rest) : infinity;
            }
            values[i] =
                (values[i] - std::inner_product(&at(i, first), &at(i, i), &values[first], 0.0)) / at(i, i);
        }
        for (std::size_t i = rows_.size(); i-- > 0;) {
            values[i] /= at(i, i);
            for (std::size_t j = rows_[i].first; j < i; ++j) values[j] -= at(i, j) * values[i];
        }
    }

private:
    struct Row {
        std::size_t first;
        std::size_t start;
    };
    double& at(std::size_t row, std::size_t column) {
        return entries_[rows_[row].start + column - rows_[row].first];
    }

    std::vector<Row> rows_;
    std::vector<double> entries_;
};

struct LinkageRow {
    JointRow row;
    std::array<const RigidBody*, 2> bodies;
    std::array<Motion, 2> responses;

    /// How fast a unit of this row's impulse moves the bodies along the other row.
    double coupling(const LinkageRow& other) const {
        double sum = 0;
        for (int i = 0; i < 2; ++i) {
            for (int j = 0; j < 2; ++j) {
                if (bodies[i] != nullptr && bodies[i] == other.bodies[j])
                    sum += power_of(other.row.loads[j], responses[i]);
            }
        }
        return sum;
    }
};

}  // namespace

void JointPresolver::arrange(std::span<RigidJoint* const> joints) {
    constexpr double max_mean_square_width = 150;  // in joints; beyond it, this would take longer than ODE
    linkages_.clear();
    has_all_ = true;
    std::map<const RigidBody*, std::vector<RigidJoint*>> joints_of;
    std::set<const RigidJoint*> unplaced;
    for (RigidJoint* joint : joints) {
        for (const RigidBody* body : movable_ends(*joint)) {
            if (body == nullptr || joint->definition.kind == JointDefinition::Kind::spring) continue;
            joints_of[body].push_back(joint);
            unplaced.insert(joint);
        }
    }
    std::map<const RigidBody*, std::size_t> first_holder;
    for (RigidJoint* root : joints) {
        if (unplaced.erase(root) == 0) continue;
        Linkage linkage{{root}};
        double work = 0;
        for (std::size_t i = 0; i < linkage.joints.size(); ++i) {
            std::size_t& first = linkage.first_neighbours.emplace_back(i);
            for (const RigidBody* body : movable_ends(*linkage.joints[i])) {
                if (body == nullptr) continue;
                const auto [entry, is_new] = first_holder.emplace(body, i);
                first = std::min(first, entry->second);
                if (!is_new) continue;
                linkage.mass += body->definition.mass.mass;
                std::ranges::copy_if(joints_of[body], std::back_inserter(linkage.joints),
                                     [&](const RigidJoint* joint) { return unplaced.erase(joint) > 0; });
            }
            work += std::pow(i - first, 2);
        }
        if (work <= max_mean_square_width * static_cast<double>(linkage.joints.size()))
            linkages_.push_back(std::move(linkage));
        else
            has_all_ = false;
    }
}

bool JointPresolver::is_complete() const {
    return has_all_ && std::ranges::none_of(linkages_, [](const Linkage& linkage) {
               return std::ranges::any_of(linkage.joints, &RigidJoint::is_driven);
           });
}

void JointPresolver::solve(const Linkage& linkage, double step, double erp, const Vec3& gravity) {
    // A little give keeps a loop, whose rows nearly repeat each other, from locking.
    const double compliance = 1e-5 / linkage.mass;
    std::vector<LinkageRow> rows;
    std::vector<std::size_t> starts;
    std::vector<double> efforts;
    SkylineMatrix matrix;
    for (std::size_t i = 0; i < linkage.joints.size(); ++i) {
        const RigidJoint& joint = *linkage.joints[i];
        const std::array<const RigidBody*, 2> ends{&joint.first, joint.second};
        const std::array motions{ends[0]->unhindered_motion(step, gravity),
                                 ends[1] != nullptr ? ends[1]->unhindered_motion(step, gravity) : Motion()};
        starts.push_back(rows.size());
        const std::size_t first_column = starts[linkage.first_neighbours[i]];
        for (const JointRow& row : joint.rows()) {
            rows.push_back({row,
                            movable_ends(joint),
                            {ends[0]->response_to(row.loads[0]),
                             ends[1] != nullptr ? ends[1]->response_to(row.loads[1]) : Motion()}});
            const double rate = power_of(row.loads[0], motions[0]) + power_of(row.loads[1], motions[1]);
            efforts.push_back(-(rate + erp * row.error / step) / step);
            double* entry = matrix.add_row(first_column);
            for (std::size_t j = first_column; j < rows.size(); ++j) *entry++ = rows.back().coupling(rows[j]);
            entry[-1] += compliance;
        }
    }
    matrix.solve(efforts);
    starts.push_back(rows.size());
    for (std::size_t i = 0; i < linkage.joints.size(); ++i) {
        std::array<Load, 2> loads;
        for (std::size_t j = starts[i]; j < starts[i + 1]; ++j)
            loads = {loads[0] + rows[j].row.loads[0] * efforts[j],
                     loads[1] + rows[j].row.loads[1] * efforts[j]};
        linkage.joints[i]->exert(loads);
    }
}

void JointPresolver::exert(double step, double erp, const Vec3& gravity) const {
    for (const Linkage& linkage : linkages_) solve(linkage, step, erp, gravity);
}

}  // namespace oscar::liaisons
