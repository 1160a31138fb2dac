#pragma once

// Collision handling for one ODE world: finds contacts, gives ODE a contact joint for each point, and reads
// back their forces.

#include <set>
#include <span>
#include <unordered_map>

#include "liaisons/physics/ode/rigid_body.hpp"

struct dxJointGroup;

namespace oscar::liaisons {

/// The ids of two bodies, the smaller first.
using BodyPair = std::pair<std::uint64_t, std::uint64_t>;

/// Two colliders whose bounding boxes overlap. The first one's body is dynamic.
struct ContactManifold {
    const Collider* first;
    const Collider* second;
    std::size_t begin = 0;  ///< The range of its points in the manager.
    std::size_t end = 0;
    ContactPoint deepest{};
    bool is_new = false;  ///< The bodies did not overlap a substep ago.
    bool has_bounced = false;

    BodyPair pair() const { return std::minmax(first->body->id, second->body->id); }
    double bounce() const;
    /// The penetration that is left uncorrected, so that a resting contact is not lost and found at each
    /// step.
    double slop() const;
    /// That of the first body against the second.
    Vec3 velocity_at(const Vec3& point) const {
        return first->body->velocity_at(point) - second->body->velocity_at(point);
    }
};

/// What the solver did at one contact point.
struct ContactForce {
    const ContactManifold* manifold;
    ContactPoint point;
    Vec3 velocity;  ///< The manifold's, before the solver ran.
    Vec3 force{0};  ///< On the first body.
};

class ContactManager {
public:
    ContactManager(dxWorld* world, dxSpace* space);
    ContactManager(const ContactManager&) = delete;
    ContactManager& operator=(const ContactManager&) = delete;
    ~ContactManager();

    bool may_collide(const RigidBody& a, const RigidBody& b) const;
    /// Finds the contacts at the bodies' present poses, and wakes what is touched.
    void detect();
    /// Finds the points anew for the bodies that have been shifted.
    void refresh_shifted();
    std::span<const ContactPoint> points_of(const ContactManifold& manifold) const {
        return std::span(points_).subspan(manifold.begin, manifold.end - manifold.begin);
    }
    std::size_t point_count() const { return points_.size(); }
    /// Moves back the bodies that have sunk into each other within the last `seconds`, and do not bounce.
    /// Their points stay until `refresh_shifted`.
    void undo_penetrations(double seconds);

    /// Gives ODE a joint for the next solution. A `step` of 0 is an impact, in which the point may bounce.
    void add_joint(const ContactManifold& manifold, const ContactPoint& point, double step);
    /// After a solution: removes the joints, and gives their forces, which last until the next `add_joint`.
    std::span<const ContactForce> take_forces();

    std::vector<ContactManifold> manifolds;
    /// The pairs that are near each other, and of which neither moves.
    std::vector<ContactManifold> idle_pairs;
    /// Pairs that pass through each other, since a joint holds them.
    std::multiset<BodyPair> jointed_pairs;

private:
    struct Feedback;

    void find_points(ContactManifold& manifold);
    void run_narrow_phase();

    dxWorld* world_;
    dxSpace* space_;
    dxJointGroup* joints_;
    std::vector<ContactPoint> points_;
    std::unique_ptr<Feedback> feedback_;
    std::vector<ContactForce> forces_;
};

}  // namespace oscar::liaisons
