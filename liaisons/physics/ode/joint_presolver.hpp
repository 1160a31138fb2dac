#pragma once

// Works out the forces of joints directly, and exerts them before ODE's iterative solver starts. On its own,
// that solver needs as many iterations to pass a load along a chain as the load outweighs a link.

#include <span>

#include "liaisons/physics/ode/rigid_joint.hpp"

namespace oscar::liaisons {

class JointPresolver {
public:
    /// Sorts joints into linkages. Those that are too interwoven, like a large net, are left to ODE.
    void arrange(std::span<RigidJoint* const> joints);
    /// Whether it leaves ODE nothing to do for the joints.
    bool is_complete() const;
    /// Call this once all other loads are added. `erp` is the part of the joints' drift to undo.
    void exert(double step, double erp, const Vec3& gravity) const;

private:
    struct Linkage {
        /// Breadth first, so that joints which share a body are near each other.
        std::vector<RigidJoint*> joints;
        /// For each, the index of the first that shares a body with it.
        std::vector<std::size_t> first_neighbours;
        double mass = 0;
    };

    static void solve(const Linkage& linkage, double step, double erp, const Vec3& gravity);

    std::vector<Linkage> linkages_;
    bool has_all_ = true;
};

}  // namespace oscar::liaisons
